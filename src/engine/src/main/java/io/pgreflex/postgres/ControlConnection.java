package io.pgreflex.postgres;

import io.pgreflex.postgres.dsn.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The ordinary connection beside a replication stream, which threads share. Each call is one
 * transaction and sets nothing beyond it, so behind a pooler no setting leaks to an application.
 */
public final class ControlConnection implements CatalogConnection, AutoCloseable {
  // A read must fail rather than hide rows. JIT compilation would take far longer than the
  // catalog queries, whose cost the planner overrates.
  private static final String PREAMBLE =
      Session.pin(true)
          + "; SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL row_security = off; SET LOCAL jit = off; "
          + LockYield.SHORT_WAITS;

  private final Session session;
  private final int version;
  private final Transcoder transcoder;

  private ControlConnection(Session session) {
    this.session = session;
    session.patience(Duration.ofMinutes(1));
    this.version = row("SELECT current_setting('server_version_num')::int / 10000").integer(0);
    this.transcoder = Transcoder.of(this);
  }

  public static ControlConnection open(ConnectionSettings settings) {
    return Session.openUnpinned(settings, "control").orClose(ControlConnection::new);
  }

  /** The server's major version. */
  public int version() {
    return version;
  }

  /** Converts text that any connection has read in this database's own encoding. */
  public Transcoder transcoder() {
    return transcoder;
  }

  public Endpoint endpoint() {
    return session.connection().endpoint();
  }

  @Override
  public List<ResultRow> query(String sql) {
    return LockYield.retrying(() -> inTransaction(() -> session.script(sql)));
  }

  /** Runs statements and rolls them back, to learn whether the server allows them. */
  public List<ResultRow> rehearse(String sql) {
    return query("SAVEPOINT rehearsal; " + sql + "; ROLLBACK TO rehearsal");
  }

  /** Has the server parse text that holds a user's expression, as one statement and no more. */
  public void parse(String query) {
    var unused = LockYield.retrying(() -> inTransaction(() -> session.query("EXPLAIN " + query)));
  }

  @Override
  public void close() {
    session.close();
  }

  private synchronized List<ResultRow> inTransaction(Supplier<List<ResultRow>> work) {
    List<ResultRow> rows = new ArrayList<>();
    session.transaction(
        () -> {
          session.script(PREAMBLE);
          rows.addAll(work.get());
        });
    return rows;
  }
}
