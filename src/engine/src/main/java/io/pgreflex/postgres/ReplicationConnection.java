package io.pgreflex.postgres;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;

/** A connection to a WAL sender: creates slots, and streams. */
public final class ReplicationConnection implements CatalogConnection, AutoCloseable {
  /** The answer to IDENTIFY_SYSTEM. */
  public record Identity(String systemId, int timeline, long flushed, String database) {}

  // Making a slot has no time limit. The sender's own time-out
  // is short, so that a frozen host soon frees its slot.
  private static final String SETTINGS =
      """
      SELECT set_config(name, '0', false) FROM pg_catalog.pg_settings WHERE name IN (
        'statement_timeout', 'lock_timeout', 'transaction_timeout',
        'idle_session_timeout', 'idle_in_transaction_session_timeout');
      SET search_path = pg_catalog, pg_temp;  SET jit = off;
      SET wal_sender_timeout = '15s'; SET client_min_messages = warning""";
  // Otherwise a sender that waits to make a slot outlives its client. Not every platform has it.
  private static final String DETECT_LOST_CLIENT =
      """
      DO $$ BEGIN SET client_connection_check_interval = '1s';
      EXCEPTION WHEN invalid_parameter_value THEN NULL; END $$""";
  private static final Duration SILENCE_LIMIT = Duration.ofMinutes(1);
  private static final Duration REPORT_WAIT_EVERY = Duration.ofSeconds(3);

  private final Session session;
  private final Identity identity;
  private final long pid;

  private ReplicationConnection(Session session) {
    this.session = session;
    session.patience(SILENCE_LIMIT);
    // This comes first, as it fails where a pooler has quietly made an ordinary connection.
    ResultRow system = row("IDENTIFY_SYSTEM");
    long flushed = Position.parse(system.text(2));
    identity = new Identity(system.text(0), system.integer(1), flushed, system.text(3));
    session.script(Session.pin(false) + ";" + SETTINGS + ";" + DETECT_LOST_CLIENT);
    pid = row("SELECT pg_backend_pid()").number(0);
  }

  public static ReplicationConnection open(ConnectionSettings settings, String purpose) {
    return Session.openForReplication(settings, purpose).orClose(ReplicationConnection::new);
  }

  public Identity identity() {
    return identity;
  }

  public long pid() {
    return pid;
  }

  /** Where the server's history left an earlier timeline; empty if it never was on it. */
  public OptionalLong forkFrom(int timeline) {
    if (timeline >= identity.timeline()) {
      return OptionalLong.empty();
    }
    return row("TIMELINE_HISTORY " + identity.timeline())
        .text(1)
        .lines()
        .map(line -> line.split("\t", -1))
        .filter(fields -> fields[0].equals(String.valueOf(timeline)))
        .mapToLong(fields -> Position.parse(fields[1]))
        .findFirst();
  }

  /**
   * Makes a slot.
   *
   * @param waiting called now and then while the server waits for open transactions to end
   * @return where the slot's stream starts
   */
  public long createSlot(String name, boolean failover, Runnable waiting) {

    String create = "CREATE_REPLICATION_SLOT %s LOGICAL pgoutput %s";
    String options = failover ? "(SNAPSHOT 'nothing', FAILOVER true)" : "NOEXPORT_SNAPSHOT";

    session.sendQuery(create.formatted(Sql.identifier(name), options));
    await('T', REPORT_WAIT_EVERY, waiting);
    List<ResultRow> rows = new ArrayList<>();
    session.awaitReady(row -> rows.add(new ResultRow(row)), () -> {});
    return Position.parse(rows.get(0).text(1));
  }

  @Override
  public List<ResultRow> query(String sql) {
    return session.script(sql);
  }

  /**
   * Streams the transactions that commit at {@code from} or later, with their text as it is stored:
   * see {@link Transcoder}. The connection then serves nothing else.
   */
  public ReplicationStream start(String slot, long from, List<String> publications) {
    long clock = row("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::int8").number(0);
    long delay = Commit.now() - clock;
    String names = publications.stream().map(Sql::identifier).collect(joining(","));
    String command =
        "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', messages 'true', publication_names %s)"
            .formatted(Sql.identifier(slot), Position.format(from), Sql.literal(names));
    String encode = "SELECT encode(convert_to(%s, current_setting('server_encoding')), 'hex')";
    String asStored = Transcoder.of(this).asStored(false);
    String encoded = row(asStored + encode.formatted(Sql.literal(command))).text(0);
    session.sendQuery(HexFormat.of().parseHex(encoded));
    await(
        'W',
        SILENCE_LIMIT,
        () -> {
          throw Fault.outage(session.connection().endpoint() + " does not start the stream.");
        });
    return new ReplicationStream(session.connection(), from, delay);
  }

  @Override
  public void close() {
    session.close();
  }

  private void await(char type, Duration period, Runnable waiting) {
    ProtocolConnection connection = session.connection();
    while (true) {
      ByteBuffer body = connection.receive(period.toNanos());
      if (body == null) {
        waiting.run();
      } else if (connection.type() == type) {
        return;
      } else if (connection.type() == 'E') {
        throw PostgresFailures.ofResponse(body);
      }
    }
  }
}
