package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.template.BoundSql;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sink's connection to one database. Statements are held until an answer is needed. */
final class StepConnection {
  private static final int MAX_HELD = 1000;

  /** The statements that make a message's work all or nothing. */
  record Bracket(String begin, String commit, String rollback) {
    static final Bracket TRANSACTION = new Bracket("BEGIN", "COMMIT", "ROLLBACK");
    static final Bracket SAVEPOINT =
        new Bracket("SAVEPOINT message", "RELEASE message", "ROLLBACK TO message; RELEASE message");
  }

  private final TargetConnection connection;
  private final List<BoundSql> held = new ArrayList<>();
  private final Map<String, StepTable> tables = new HashMap<>();
  private final @Nullable Bracket bracket;
  private boolean untransacted;
  private boolean entered;
  private boolean begun;

  /**
   * @param bracket null if the caller takes the statements with {@link #moveTo}
   */
  StepConnection(TargetConnection connection, @Nullable Bracket bracket) {
    this.connection = connection;
    this.bracket = bracket;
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
    if (bracket != null && !untransacted && held.size() >= MAX_HELD) {
      flush();
    }
    if (!untransacted) {
      enter();
    }
    held.add(statement);
  }

  List<ResultRow> ask(BoundSql query) {
    send(query);
    return flush();
  }

  /** For work that speaks to the server itself, after all that was sent. */
  Session session() {
    if (untransacted) {
      flush();
    }
    enter();
    flush();
    return connection.session();
  }

  StepTable table(String name) {
    return tables.computeIfAbsent(name, unknown -> StepTable.read(session(), name));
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
    held.forEach(statement -> batch.addRow(statement.text(), statement.parameters()));
    held.clear();
  }

  void commit() {
    if (entered) {
      send(requireNonNull(bracket).commit());
      flush();
    }
    leave();
  }

  void rollback() {
    held.clear();
    if (begun) {
      connection.session().script(requireNonNull(bracket).rollback());
    }
    leave();
  }

  /** Waits for all that was sent, and returns the rows of the last statement. */
  List<ResultRow> flush() {
    if (held.isEmpty()) {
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
    if (bracket != null && !entered) {
      entered = true;
      held.add(new BoundSql(bracket.begin(), Tuple.of()));
      if (isOwnTransaction()) {
        held.add(new BoundSql(connection.limits(), Tuple.of()));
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
    return Bracket.TRANSACTION.equals(bracket);
  }
}
