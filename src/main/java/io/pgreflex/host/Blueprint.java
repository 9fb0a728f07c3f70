package io.pgreflex.host;

import io.pgreflex.config.Document;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A config that was found right, with its sources and reactions built and nothing connected.
 *
 * @param state where state is kept, or null for each source's own database
 * @param errorHandler the id of the reaction that is told of dead letters, unless a reaction names
 *     its own
 */
public record Blueprint(
    String host,
    int port,
    String logLevel,
    @Nullable ConnectionSettings state,
    @Nullable String errorHandler,
    List<Origin> sources,
    List<QuerySettings> queries,
    List<Follower> reactions) {

  /** A source, with the database that keeps its state unless the config names one for all. */
  public record Origin(
      String id, SourceSettings settings, Source source, ConnectionSettings connection) {
    /** Whether it gives the changes of tables, through a slot, rather than messages. */
    boolean hasTables() {
      return settings instanceof PostgresSourceSettings;
    }
  }

  /** A reaction, with what it follows. */
  public record Follower(Subscription subscription, ReactionSettings settings, Reaction reaction) {}

  /** The settings of each reaction, and in a workflow's place those of the code that it calls. */
  List<ReactionSettings> code() {
    return reactions.stream()
        .map(Follower::settings)
        .flatMap(
            each -> each instanceof WorkflowSettings workflow ? workflow.code() : Stream.of(each))
        .toList();
  }

  /**
   * @param beans finds the user's handler by its name, once the host is running
   * @throws Fault of kind CONFIG, with all the mistakes in the file
   */
  public static Blueprint load(
      Path file, Map<String, String> environment, Function<String, Object> beans) {
    return Document.read(file, environment, top -> new Draft(top, beans).blueprint());
  }
}
