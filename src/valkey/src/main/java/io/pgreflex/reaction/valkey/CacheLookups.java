package io.pgreflex.reaction.valkey;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.template.BoundSql;
import io.pgreflex.template.SqlTemplate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The statements that read a cache's current values over one connection to a database. */
record CacheLookups(
    TargetConnection connection, @Nullable SqlTemplate query, @Nullable String refill) {
  // A row that row security hides would look deleted, so the statement must fail instead.
  private static final String ALL_ROWS = ", set_config('row_security', 'off', true)";

  /** Makes the server check both statements, so that a mistake is reported at the start. */
  static CacheLookups checked(
      TargetConnection connection, @Nullable SqlTemplate query, @Nullable String refill) {
    StatementBatch batch = connection.session().batch().add(connection.limits() + ALL_ROWS);
    Optional.ofNullable(query).flatMap(SqlTemplate::fixedText).ifPresent(batch::parse);
    Optional.ofNullable(refill).ifPresent(batch::parse);
    batch.run();
    return new CacheLookups(connection, query, refill);
  }

  /** Returns null if values do not come from a query. */
  @Nullable BoundSql bind(Event event) {
    return query == null ? null : query.render(event);
  }

  /**
   * Runs the statements as one batch. If one fails, the earlier results are still passed on.
   *
   * @param answers receives the value of each in turn, or null if it has no row
   */
  void ask(List<BoundSql> statements, Consumer<@Nullable String> answers) {
    StatementBatch batch = connection.session().batch().add(connection.limits() + ALL_ROWS);
    statements.forEach(statement -> batch.addRow(statement.text(), statement.parameters()));
    // By the statement's index in the batch, where the limits come first.
    Map<Integer, Tuple> rows = new HashMap<>();
    Set<Integer> ambiguous = new HashSet<>();
    Fault failure = null;
    try {
      batch.run(
          row -> {
            if (rows.put(batch.completed(), row) != null || row.size() != 1) {
              ambiguous.add(batch.completed());
            }
          });
    } catch (Fault e) {
      failure = e;
    }
    if (failure == null || Rejection.mayExplain(failure)) {
      connection.release();
    }
    for (int i = 1; i < batch.completed(); i++) {
      if (ambiguous.contains(i)) {
        throw Fault.data(
            "query gave more than one value.", "Select one column of one row, such as to_json(t).");
      }
      Tuple row = rows.get(i);
      answers.accept(row == null ? null : row.text(0));
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Streams each key and value in constant memory. There is no time limit. */
  void refill(BiConsumer<String, @Nullable String> entries) {
    if (refill == null) {
      return;
    }
    StatementBatch batch =
        connection.session().batch().add(Session.pin(true) + ALL_ROWS).add(refill);
    batch.run(
        row -> {
          if (batch.completed() == 0) {
            return;
          }
          if (row.size() != 2 || row.isNull(0)) {
            throw Fault.config(
                "refill must give two columns.",
                "Select the key without its prefix, which cannot be NULL, and then the value.");
          }
          entries.accept(requireNonNull(row.text(0)), row.text(1));
        });
    connection.release();
  }

  void close() {
    connection.close();
  }
}
