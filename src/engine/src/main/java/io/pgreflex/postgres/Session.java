package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.netty.buffer.Unpooled;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection, for one thread at a time. Values go in and come out as PostgreSQL's own
 * text. Every failure is a {@link Fault}; after one of kind OUTAGE the session must be closed.
 */
public final class Session implements AutoCloseable {
  /** The settings that shape a value's text, which otherwise vary by server, database and role. */
  private static final Map<String, String> PINNED =
      Map.of(
          "DateStyle", "ISO, YMD",
          "IntervalStyle", "iso_8601",
          "TimeZone", "UTC",
          "bytea_output", "hex",
          "extra_float_digits", "3",
          "lc_monetary", "C",
          "standard_conforming_strings", "on",
          "array_nulls", "on",
          "xmloption", "content");

  // A limit that is meant for people's sessions would end ours whenever nothing changes.
  private static final String ALLOW_IDLING =
      "SELECT pg_catalog.set_config('idle_session_timeout', '0', false) WHERE pg_catalog.current_setting('idle_session_timeout', true) <> '0'";

  /** The statements that give an unpinned session its first settings again. */
  public static final String RESET = "RESET ALL; " + ALLOW_IDLING;

  private final ProtocolConnection connection;
  private Duration silenceLimit = Duration.ofMinutes(5);
  private boolean pooled;
  // Behind a pooler, the statements that start each transaction.
  private String preamble = "";
  private boolean inTransaction;

  Session(ProtocolConnection connection) {
    this.connection = connection;
  }

  /**
   * Connects, and pins the settings as {@link #set} does.
   *
   * @param purpose shows in {@code pg_stat_activity}, after "pgreflex"
   */
  public static Session open(ConnectionSettings settings, String purpose) {
    return openUnpinned(settings, purpose).orClose(Session::pinSettings);
  }

  /** Connects without pinned settings. Each transaction that needs them must run {@link #pin}. */
  public static Session openUnpinned(ConnectionSettings settings, String purpose) {
    return unpinned(settings.endpoint(), purpose);
  }

  /** An unpinned session for replication commands. It takes no parameters: use {@link #script}. */
  public static Session openForReplication(ConnectionSettings settings, String purpose) {
    var hosts = new ServerSelector(settings.endpoint(), purpose, Map.of("replication", "database"));
    return hosts.connect();
  }

  /**
   * The statement that pins the settings. It also makes commits durable, since a position is
   * confirmed as soon as they return.
   *
   * @param local whether they last only until the transaction ends
   */
  public static String pin(boolean local) {

    return PINNED.entrySet().stream()
            .map(s -> "set_config('%s', '%s', %s), ".formatted(s.getKey(), s.getValue(), local))
            .collect(joining("", "SELECT ", ""))
        + durableCommit(local);
  }

  /** The call that makes commits durable, and keeps a setting that waits for more. */
  public static String durableCommit(boolean local) {
    return "set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), %s)"
        .formatted(local);
  }

  /** Another unpinned session with the same settings. It works even if this one is closed. */
  public Session openAnother(String purpose) {
    return unpinned(connection.endpoint(), purpose);
  }

  private static Session unpinned(Endpoint endpoint, String purpose) {
    // A pooler keeps the zone for each client, so it holds even outside a transaction. DateStyle
    // would leak: the JDBC driver sets only ISO, and so would inherit our order of the fields.
    Session session = new ServerSelector(endpoint, purpose, Map.of("TimeZone", "UTC")).connect();
    session.pooled = session.orClose(Session::serverProcess) != session.connection.processId();
    return session.pooled ? session : session.orClose(Session::allowIdling);
  }

  private Session allowIdling() {
    script(ALLOW_IDLING);
    return this;
  }

  private Session pinSettings() {
    List<String> settings = new ArrayList<>();
    PINNED.forEach((name, value) -> settings.add(name + " = " + Sql.literal(value)));
    settings.add("default_transaction_isolation = 'read committed'");
    if (script("SHOW synchronous_commit").get(0).text(0).equals("off")) {
      settings.add("synchronous_commit = on");
    }
    set(settings.toArray(String[]::new));
    return this;
  }

  /** Runs a step of setting the session up, and closes the session if the step fails. */
  public <T> T orClose(Function<Session, T> step) {
    try {
      return step.apply(this);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Whether a pooler or another proxy is in between. The next transaction may then run in another
   * server process, and an application's in this one, so nothing may outlive a transaction.
   */
  public boolean isPooled() {
    return pooled;
  }

  /** The server process that runs our statements just now. */
  public long serverProcess() {
    return script("SELECT pg_catalog.pg_backend_pid()").get(0).number(0);
  }

  /**
   * Changes settings for all later transactions of this session. Behind a pooler each of those sets
   * them for itself.
   *
   * @param settings each as it follows SET, such as {@code jit = off}
   */
  public void set(String... settings) {
    if (pooled) {
      // A default would come too late for the transaction that has begun.
      for (String each : settings) {
        preamble += "SET LOCAL " + each.replaceFirst("^default_tr", "tr") + "; ";
      }
    } else {
      script("SET " + String.join("; SET ", settings));
    }
  }

  /** How long the server may stay silent before the connection counts as lost. */
  public void patience(Duration limit) {
    silenceLimit = limit;
  }

  /** Runs one statement; see {@link StatementBatch#add} for the parameters. */
  public List<ResultRow> query(String sql, @Nullable Object... parameters) {
    List<ResultRow> rows = new ArrayList<>();
    batch().add(sql, parameters).run(row -> rows.add(new ResultRow(row)));
    return rows;
  }

  /** Runs a statement that returns one bytea column, without the cost of hex. */
  public void blobs(String sql, Consumer<ByteBuffer> blobs, @Nullable Object... parameters) {
    batch()
        .add(sql, true, parameters)
        .run(row -> blobs.accept(ByteBuffer.wrap(row.bytes(), row.offset(0), row.length(0))));
  }

  /** Runs any number of statements that have no parameters. */
  public List<ResultRow> script(String sql) {
    List<ResultRow> rows = new ArrayList<>();
    script(sql, row -> rows.add(new ResultRow(row)));
    return rows;
  }

  /** Passes on the rows as they come, so a result of any size needs no memory. */
  public void script(String sql, Consumer<Tuple> rows) {
    if (sql.startsWith("BEGIN")) {
      exchange(preamble + sql, rows);
    } else {
      finish(beginForSettings(), () -> exchange(sql, rows));
    }
  }

  /** Commits the work, or rolls it back if it throws. */
  public void transaction(Runnable work) {
    script("BEGIN");
    finish(true, work);
  }

  /**
   * Runs work in an open transaction. If the server refuses it, it is undone and the fault
   * returned.
   */
  public Optional<Fault> attempt(Runnable work) {
    script("SAVEPOINT attempt");
    try {
      work.run();
      script("RELEASE attempt");
      return Optional.empty();
    } catch (Fault refusal) {
      if (refusal.kind() == Fault.Kind.OUTAGE) {
        throw refusal;
      }
      script("ROLLBACK TO attempt; RELEASE attempt");
      return Optional.of(refusal);
    }
  }

  /** The same for statements. */
  public Optional<Fault> attempt(String sql) {
    return attempt(() -> script(sql));
  }

  /**
   * Runs a COPY FROM STDIN, which is cancelled if the writer throws.
   *
   * @param place rewords the server's context of an error, or returns "" to leave it out
   * @return how many rows it has loaded
   */
  public long copyIn(String sql, Consumer<OutputStream> writer, UnaryOperator<String> place) {
    sendQuery(sql);
    return new CopyIn(connection, silenceLimit, place).run(writer);
  }

  public StatementBatch batch() {
    return new StatementBatch(this);
  }

  /** The underlying connection, for sub-protocols such as replication. */
  public ProtocolConnection connection() {
    return connection;
  }

  /** Sends a simple query, and leaves the answer to the caller. */
  public void sendQuery(String sql) {
    sendQuery(sql.getBytes(UTF_8));
  }

  /** Sends a query that is already in the session's client_encoding. */
  void sendQuery(byte[] text) {
    int length = Integer.BYTES + text.length + 1;
    connection.send(
        Unpooled.buffer().writeByte('Q').writeInt(length).writeBytes(text).writeByte(0));
  }

  @Override
  public void close() {
    connection.close();
  }

  /** Begins a transaction if the next statement would otherwise run without the settings. */
  boolean beginForSettings() {
    boolean needed = !preamble.isEmpty() && !inTransaction;
    if (needed) {
      script("BEGIN");
    }
    return needed;
  }

  /** Runs the work, and then ends the transaction if one was begun for it. */
  void finish(boolean begun, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      try {
        end(begun, "ROLLBACK");
      } catch (Fault lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
    end(begun, "COMMIT");
  }

  private void end(boolean begun, String how) {
    if (begun) {
      exchange(how, row -> {});
    }
  }

  private void exchange(String sql, Consumer<Tuple> rows) {
    sendQuery(sql);
    awaitReady(rows, () -> {});
  }

  void awaitReady(Consumer<Tuple> rows, Runnable completed) {
    Fault refusal = null;
    try {
      while (true) {
        ByteBuffer body = connection.receive(silenceLimit.toNanos());
        if (body == null) {
          throw Fault.outage(
              "%s has not answered for %d s."
                  .formatted(connection.endpoint(), silenceLimit.toSeconds()));
        }
        char type = connection.type();
        if (type == 'Z') {
          inTransaction = body.get() != 'I';
          break;
        } else if (type == 'D') {
          rows.accept(ResultRow.read(body));
        } else if (type == 'C' || type == 'I') {
          completed.run();
        } else if (type == 'E') {
          refusal = PostgresFailures.ofResponse(body);
        }
      }
    } catch (RuntimeException e) {
      // The rest of the answer is unread, so nothing more can be asked.
      close();
      throw refusal == null ? e : Fault.outage(refusal.problem());
    }
    if (refusal != null) {
      throw refusal;
    }
  }
}
