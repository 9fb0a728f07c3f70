package io.pgreflex.reaction.workflow;

import io.pgreflex.postgres.copy.CopyLoader;
import io.pgreflex.postgres.copy.CopyOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loads a table with COPY.
 *
 * @param file null to load the body, which is either text in the options' format or rows
 */
record CopyStep(String table, @Nullable Path file, CopyOptions options)
    implements DatabaseStep.Work {
  @Override
  public void apply(
      WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next) {
    long rows = load(new CopyLoader(connection.session(), table, options), message.body());
    next.accept(
        message.withHeader("postgres.copyRows", rows).withHeader("postgres.rowsAffected", rows));
  }

  @Override
  public boolean isPipelined() {
    return false;
  }

  private long load(CopyLoader loader, @Nullable Object body) {
    if (file != null) {
      return loader.file(file);
    } else if (body == null) {
      throw new UnfitMessage("There is nothing to copy. Name a file with &file=, or set the body.");
    } else if (body instanceof RowBody row) {
      return loader.rows(List.of(row.texts()));
    }
    return body instanceof String text ? loader.text(text) : loader.rows(BodyValues.items(body));
  }
}
