package io.pgreflex.store;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The console's sessions that were ended by signing out, each with the time at which it would have
 * expired. All hosts of a config share them. One thread at a time may use this.
 */
public final class SignOuts implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final String EXISTS =
      "SELECT FROM pg_tables WHERE schemaname = 'pgreflex' AND tablename = 'sign_outs'";

  private final ConnectionSettings database;
  private @Nullable StoreConnection connection;

  public SignOuts(ConnectionSettings database) {
    this.database = database;
  }

  public ConnectionSettings database() {
    return database;
  }

  /** Adds these, and returns all that are stored. With none to add, it creates nothing. */
  public Map<String, Instant> merge(Map<String, Instant> added) {
    boolean reused = connection != null;
    try {
      StoreConnection open = connect();
      if (!added.isEmpty()) {
        add(open, added);
      }
      return read(open);
    } catch (Fault e) {
      close();
      if (reused) {
        // The server may have closed the connection while it was idle.
        return merge(added);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  private StoreConnection connect() {
    if (connection == null) {
      Session session = Session.openUnpinned(database, "sign-outs");
      connection = new StoreConnection(session);
      session.patience(PATIENCE);
    }
    return connection;
  }

  private void add(StoreConnection open, Map<String, Instant> added) {
    Migrations.apply(open, database);
    // Long after their end, since the hosts' clocks may differ from the server's.
    open.query("DELETE FROM pgreflex.sign_outs WHERE expires < now() - interval '7 days'");
    open.each(
        added.entrySet(),
        "INSERT INTO pgreflex.sign_outs VALUES ($1, to_timestamp($2)) ON CONFLICT DO NOTHING",
        each -> new Object[] {each.getKey(), each.getValue().getEpochSecond()});
  }

  private static Map<String, Instant> read(StoreConnection open) {
    Map<String, Instant> all = new HashMap<>();
    if (open.exists(EXISTS)) {
      open.query("SELECT session, extract(epoch FROM expires)::bigint FROM pgreflex.sign_outs")
          .forEach(row -> all.put(row.text(0), Instant.ofEpochSecond(row.number(1))));
    }
    return all;
  }
}
