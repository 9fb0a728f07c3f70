package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.template.BoundSql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sink's connection to one database. Statements are buffered until a result is needed. */
final class StepConnection {
  private static final int MAX_BUFFERED = 1000;

  /** The commands that make a message's statements atomic. */
  record Boundary(String begin, String commit, String rollback) {
    static final Boundary TRANSACTION = new Boundary("BEGIN", "COMMIT", "ROLLBACK");
    static final Boundary SAVEPOINT =
        new Boundary(
            "SAVEPOINT message", "RELEASE message", "ROLLBACK TO message; RELEASE message");
  }

  private final TargetConnection connection;
  private final List<BoundSql> buffered = new ArrayList<>();
  private final Map<String, StepTable> tables = new HashMap<>();
  private final @Nullable Boundary boundary;
  private boolean untransacted;
  private boolean entered;
  private boolean begun;

  /** The boundary is null if the caller collects the statements with {@link #moveTo}. */
  StepConnection(TargetConnection connection, @Nullable Boundary boundary) {
    this.connection = connection;
    this.boundary = boundary;
  }

  /** Adds the remedy for a statement that cannot run inside a transaction. */
  static Fault explain(Fault failure) {
    return List.of("25001", "2D000").contains(failure.sqlState())
        ? new Fault(
            FailureCode.BAD_SETUP,
            failure.problem(),
            "Add &transacted=false to the step.",
            failure.sqlState())
        : failure;
  }

  void send(String sql, @Nullable String... parameters) {
    send(new BoundSql(sql, Tuple.of(parameters)));
  }

  void send(BoundSql statement) {
    if (boundary != null && !untransacted && buffered.size() >= MAX_BUFFERED) {
      flush();
    }
    if (!untransacted) {
      enter();
    }
    buffered.add(statement);
  }

  List<ResultRow> query(BoundSql query) {
    send(query);
    return flush();
  }

  /** Flushes the buffered statements, and returns the session for direct use. */
  Session session() {
    if (untransacted) {
      flush();
    }
    enter();
    flush();
    return connection.session();
  }

  StepTable table(String name) {
    return tables.computeIfAbsent(name, unknown -> new StepTable(session(), name));
  }

  void forgetTables() {
    tables.clear();
  }

  void untransacted(Runnable work) {
    commit();
    untransacted = true;
    try {
      work.run();
      flush();
    } finally {
      untransacted = false;
    }
    commit();
  }

  void moveTo(StatementBatch batch) {
    buffered.forEach(statement -> batch.addRow(statement.text(), statement.parameters()));
    buffered.clear();
  }

  void commit() {
    if (entered) {
      send(requireNonNull(boundary).commit());
      flush();
    }
    leave();
  }

  void rollback() {
    buffered.clear();
    if (begun) {
      connection.session().script(requireNonNull(boundary).rollback());
    }
    leave();
  }

  /** Waits for all that was sent, and returns the rows of the last statement. */
  List<ResultRow> flush() {
    if (buffered.isEmpty()) {
      return List.of();
    }
    StatementBatch batch =
        (untransacted && !entered ? connection.sessionWithLimits() : connection.session()).batch();
    List<ResultRow> rows = new ArrayList<>();
    moveTo(batch);
    begun = entered;
    batch.run(
        row -> {
          if (batch.completed() == batch.size() - 1) {
            rows.add(new ResultRow(row));
          }
        });
    return rows;
  }

  void close() {
    connection.close();
  }

  private void enter() {
    if (boundary != null && !entered) {
      entered = true;
      buffered.add(new BoundSql(boundary.begin(), Tuple.of()));
      if (isOwnTransaction()) {
        buffered.add(new BoundSql(connection.limits(), Tuple.of()));
      }
    }
  }

  private void leave() {
    entered = false;
    begun = false;
    if (isOwnTransaction()) {
      connection.release();
    }
  }

  private boolean isOwnTransaction() {
    return Boundary.TRANSACTION.equals(boundary);
  }
}
