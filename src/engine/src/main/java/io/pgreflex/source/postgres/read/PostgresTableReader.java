package io.pgreflex.source.postgres.read;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a source's tables on ordinary connections. It holds no lock between two chunks. */
public final class PostgresTableReader implements TableReader, AutoCloseable {
  private static final Duration CHUNK_LIMIT = Duration.ofSeconds(4);
  private static final String QUERY_CANCELED = "57014";
  private static final String UNDEFINED_COLUMN = "42703";

  /**
   * What a chunk's statements have found. {@code scanned} counts the rows that a filter left out.
   */
  private record Found(List<Tuple> rows, @Nullable KeyRange rest, int scanned) {}

  private final ResolvedScope resolved;
  private final ReadCatalog catalog;
  private final Transcoder transcoder;
  private final ReadSessions sessions;
  private final ReadPace pace;
  private final long era;

  public PostgresTableReader(
      ResolvedScope resolved,
      RelationFactory factory,
      List<TrackedTable> tracked,
      ReadLimits limits,
      long era) {
    this.resolved = resolved;
    this.era = era;
    transcoder = resolved.control().transcoder();
    catalog = new ReadCatalog(resolved, factory, tracked);
    sessions = new ReadSessions(limits.connection(), resolved.control());
    pace = new ReadPace(limits.rowsPerSecond());
  }

  /** Where a source reads, and how fast at most. */
  public record ReadLimits(ConnectionSettings connection, @Nullable Integer rowsPerSecond) {}

  public TrackedTable tracked(Relation table) {
    return catalog.tracked(table);
  }

  /** See {@link Capture#end}. */
  public Position end() {
    String sql = "SET LOCAL synchronous_commit = local; SELECT pg_current_wal_insert_lsn();";
    return new Position(
        era, Position.parse(resolved.control().row(sql + ReadTransaction.FLUSH).text(0)), 0);
  }

  @Override
  public String order(Relation table) {
    return catalog.order(table).id();
  }

  @Override
  public long expectedRows(Relation table) {
    return catalog.expectedRows(table);
  }

  @Override
  public Set<List<String>> inRange(Relation table, KeyRange range, Collection<List<String>> keys) {
    return catalog.order(table).inRange(resolved.control(), range, keys);
  }

  @Override
  public boolean isResting() {
    return pace.isResting();
  }

  @Override
  public TableChunk readRange(
      Request request, KeyRange range, int limit, @Nullable Consumer<KeyRange> foresee) {
    return readChunk(
        request,
        (transaction, select) -> {
          long start = System.nanoTime();
          int reach = select.isFiltered(request.where()) ? Integer.MAX_VALUE : limit;
          ChunkRows rows =
              new ChunkRows(pace.rows(select.table().oid(), reach), request.maxBytes());
          RangeScan scan = new RangeScan(transaction, select, request, rows, limit);
          if (foresee != null) {
            scan.foreseeRest(range).ifPresent(foresee);
          }
          KeyRange rest = scan.run(range);
          pace.measured(select.table().oid(), rows, System.nanoTime() - start);
          return new Found(scan.wantedRows(), rest, rows.list.size());
        });
  }

  @Override
  public TableChunk checksum(
      Request request, @Nullable List<String> after, int limit, String hash) {
    return readChunk(
        request,
        (transaction, select) -> {
          int rows = pace.capped(limit);
          List<Tuple> last = new ArrayList<>();
          transaction.rows(select.nthKey(after, rows), transcoder, last::add);
          ResultRow sum = transaction.row(select.checksum(after, rows, hash));
          KeyRange rest =
              last.isEmpty() ? null : new KeyRange(select.shape().keyOf(last.get(0)), null);
          return new Found(
              List.of(Tuple.of(sum.text(0), sum.text(1))),
              rest,
              rest == null ? sum.integer(0) : rows);
        });
  }

  @Override
  public TableChunk readKeys(Request request, List<List<String>> keys) {
    return readChunk(
        request,
        (transaction, select) -> {
          long start = System.nanoTime();
          int oid = select.table().oid();
          ChunkRows rows = new ChunkRows(pace.rows(oid, keys.size() + 1), request.maxBytes());
          transaction.rows(
              select.byKeys(keys, request.where(), false, rows.room()), transcoder, rows::add);
          if (rows.isFull()) {
            pace.measured(oid, rows, System.nanoTime() - start);
          }
          return new Found(
              rows.list, rows.isFull() ? TableChunk.CUT_SHORT : null, rows.list.size());
        });
  }

  @Override
  public TableChunk findKeys(Request request, List<List<String>> keys) {
    try {
      return findValidKeys(request, keys);
    } catch (Fault e) {
      if (!e.isDataException()) {
        throw e;
      }
      return findValidKeys(request, catalog.order(request.table()).valid(resolved.control(), keys));
    }
  }

  @Override
  public void readAll(Request request, Consumer<TableChunk> parts) {
    parts.accept(
        read(
            request,
            session -> {
              // A filter may take any time to pass over a large table. TCP keepalives notice a dead
              // server.
              session.patience(Duration.ofDays(1));
              ReadTransaction transaction =
                  ReadTransaction.begin(
                      session, catalog.tracked(request.table()), request, Duration.ZERO);
              TableSelect select = catalog.select(transaction, request.table());
              ChunkRows rows = new ChunkRows(Integer.MAX_VALUE, request.maxBytes());
              Consumer<Tuple> gather =
                  row -> {
                    if (rows.isFull()) {
                      parts.accept(chunk(transaction, select, rows.drain(), null, true));
                    }
                    rows.add(row);
                  };
              long pid = transaction.row("SELECT pg_backend_pid()").number(0);
              new BlockingWatch(resolved.control(), session, pid)
                  .during(() -> transaction.rows(select.all(request.where()), transcoder, gather));
              transaction.commit(select);
              return chunk(transaction, select, rows.drain(), null, false);
            }));
  }

  public void closeIdleSessions() {
    sessions.closeIfUnused();
  }

  @Override
  public void close() {
    sessions.close();
  }

  private TableChunk findValidKeys(Request request, List<List<String>> keys) {
    return readChunk(
        request,
        (transaction, select) -> {
          List<Tuple> rows = new ArrayList<>();
          transaction.rows(
              select.byKeys(keys, request.where(), true, keys.size()), transcoder, rows::add);
          return new Found(rows, null, keys.size());
        });
  }

  private TableChunk readChunk(
      Request request, BiFunction<ReadTransaction, TableSelect, Found> statements) {
    pace.await();
    return read(
        request,
        session -> {
          session.patience(Duration.ofMinutes(1));
          ReadTransaction transaction =
              ReadTransaction.begin(
                  session, catalog.tracked(request.table()), request, CHUNK_LIMIT);
          TableSelect select = catalog.select(transaction, request.table());
          long start = System.nanoTime();
          // In another order, the keys that were asked for mean nothing.
          boolean isOrdered = select.order().id().equals(order(request.table()));
          Found found =
              isOrdered ? statements.apply(transaction, select) : new Found(List.of(), null, 0);
          transaction.commit(select);
          pace.rest(found.scanned, System.nanoTime() - start, transaction.serverIsBusy);
          return chunk(transaction, select, found.rows, found.rest, false);
        });
  }

  private TableChunk read(Request request, Function<Session, TableChunk> work) {
    TrackedTable table = catalog.tracked(request.table());
    try {
      return sessions.use(work);
    } catch (Fault e) {
      if (e.sqlState().equals(QUERY_CANCELED)) {
        pace.timedOut(table.oid());
        throw new Fault(
            FailureCode.LOCK_CONFLICT, "A chunk of " + table.table() + " took too long.", "");
      }
      boolean altered = e.sqlState().equals(UNDEFINED_COLUMN) && request.where() == null;
      if (altered || (e.code() == FailureCode.LOCK_CONFLICT && !e.sqlState().isEmpty())) {
        throw new Fault(
            FailureCode.LOCK_CONFLICT, "Another session is using " + table.table() + " alone.", "");
      }
      throw SourcePrivileges.explain(
          e, () -> new SourcePrivileges(resolved).unreadable(List.of(table)).values());
    }
  }

  private TableChunk chunk(
      ReadTransaction transaction,
      TableSelect select,
      List<Tuple> rows,
      @Nullable KeyRange rest,
      boolean more) {
    Position position = new Position(era, transaction.lsn, 0);
    return new TableChunk(
        select.shape(), select.order().id(), transaction.snapshot, position, rows, rest, more);
  }
}
