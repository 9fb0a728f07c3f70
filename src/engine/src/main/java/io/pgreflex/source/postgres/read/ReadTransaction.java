package io.pgreflex.source.postgres.read;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Position;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.pipeline.TransactionSnapshot;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.LockYield;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The transaction of one chunk: its snapshot, and its place in the log. */
final class ReadTransaction implements CatalogConnection {
  /**
   * Makes the log up to here reach the stream soon. Reading can itself write to the log, which then
   * waits for the next commit. Having an id makes this transaction that commit.
   */
  static final String FLUSH =
      "SELECT pg_current_xact_id() WHERE pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn()";

  // The role's own limits are replaced by ours, which also free the locks of a frozen host. A read
  // must fail rather than hide rows.
  private static final String BEGIN =
      "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = pg_catalog, pg_temp;"
          + Session.pin(true)
          + """
          ; SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL enable_sort = off;
          SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL synchronous_commit = local;
          SET LOCAL idle_in_transaction_session_timeout = '3s'; SET LOCAL tcp_user_timeout = '3s';
          SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0';
          """
          + LockYield.SHORT_WAITS;
  private static final String STATE =
      """
      ; SET LOCAL statement_timeout = %d;
      SELECT pg_current_snapshot(), pg_current_wal_insert_lsn(), %s, EXISTS (
        SELECT FROM pg_stat_activity WHERE backend_xmin IS NOT NULL AND usesysid IS NOT NULL
          AND datid IS NOT NULL AND NOT starts_with(application_name, 'pgreflex'))""";
  // Only a wait for a synchronous standby keeps a commit invisible for long. Without the role
  // pg_read_all_stats, the state of another role's session is hidden.
  private static final String HELD =
      """
      SELECT backend_xid FROM pg_stat_activity
      WHERE current_setting('synchronous_standby_names') <> '' AND backend_xid IS NOT NULL
        AND datname = current_database() AND (wait_event = 'SyncRep' OR state IS NULL) AND pid IN (
          SELECT pid FROM pg_locks WHERE mode NOT IN ('AccessShareLock', 'RowShareLock')
            AND relation = ANY ((%d)::oid || '{%s}'::int[]::oid[]))""";
  private static final int VISIBILITY_TRIES = 50;
  private static final Duration VISIBILITY_PAUSE = Duration.ofMillis(10);

  final TransactionSnapshot snapshot;
  final long lsn;
  final String version;
  final boolean serverIsBusy;
  private final Session session;

  private ReadTransaction(Session session, int table, Duration limit) {
    List<ResultRow> rows =
        session.script(BEGIN + STATE.formatted(limit.toMillis(), TableSelect.version(table)));
    ResultRow state = rows.get(rows.size() - 1);
    this.session = session;
    snapshot = TransactionSnapshot.parse(state.text(0));
    lsn = Position.parse(state.text(1));
    version = String.valueOf(state.textOrNull(2));
    serverIsBusy = state.isTrue(3);
  }

  /** Begins once all that has passed the follower is visible. A limit of zero is none. */
  static ReadTransaction begin(
      Session session, TrackedTable table, TableReader.Request request, Duration limit) {
    Set<Integer> awaited = new HashSet<>(request.passed());
    if (request.passedMore()) {
      String partitions = table.partitions().stream().map(String::valueOf).collect(joining(","));
      session
          .script(HELD.formatted(table.oid(), partitions))
          .forEach(row -> awaited.add(row.integer(0)));
    }
    for (int tries = 1; ; tries++) {
      ReadTransaction transaction = new ReadTransaction(session, table.oid(), limit);
      awaited.removeIf(transaction.snapshot::includes);
      if (awaited.isEmpty()) {
        return transaction;
      } else if (tries == VISIBILITY_TRIES) {
        String xid = Integer.toUnsignedString(awaited.iterator().next());
        throw new Fault(
            FailureCode.LOCK_CONFLICT,
            "Transaction " + xid + " may have committed, and is not visible yet.",
            "See to the synchronous standby. If the transaction is merely open, the role pg_read_all_stats lets pgreflex tell.");
      }
      session.script("ROLLBACK");
      Backoff.sleep(VISIBILITY_PAUSE);
    }
  }

  @Override
  public List<ResultRow> query(String sql) {
    return session.script(sql);
  }

  /** Passes on a table's rows as they come, in UTF-8. */
  void rows(String sql, Transcoder transcoder, Consumer<Tuple> rows) {
    String restore = transcoder.isNeeded() ? "; SET LOCAL client_encoding = UTF8" : "";
    session.script(
        transcoder.asStored(true) + sql + restore, row -> rows.accept(transcoder.convert(row)));
  }

  void commit(TableSelect select) {
    if (query(select.isReplaced() + ";" + FLUSH + "; COMMIT").get(0).isTrue(0)) {
      String problem =
          "The table " + select.table().table() + " was rewritten while it was being read.";
      throw new Fault(FailureCode.LOCK_CONFLICT, problem, "");
    }
  }
}
