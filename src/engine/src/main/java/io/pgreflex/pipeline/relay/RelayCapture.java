package io.pgreflex.pipeline.relay;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.OpenTables;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.store.RelayLog;
import io.pgreflex.store.RelayState;
import io.pgreflex.store.SavedSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A source as a query over several sources reads it: the events come from a relay log, and all else
 * from the source's database. It lasts for one run of the source, whose next start may find DDL.
 */
public final class RelayCapture implements Capture {
  private static final String FINGERPRINT = "relay ";
  private static final Duration HURRY_FOR = Duration.ofSeconds(1);
  private static final Duration HURRIED_WAIT = Duration.ofMillis(1);

  private final RelayConnection connection;
  private final String source;
  private final RelayState opened;
  private final RelayLog log;
  private final Position start;
  private final OpenTables tables;
  private final List<TableChange> changes;
  private final RelayReader reader;
  private final AtomicLong wanted;
  private final AtomicLong confirmed;
  private volatile RelayState state;
  private volatile long hurriedUntil = System.nanoTime();
  private long polledAt = System.nanoTime();
  private long signals;

  /**
   * Takes over the connection, unless it throws.
   *
   * @param earlier what has happened to the tables before the log began
   */
  public RelayCapture(
      RelayConnection connection,
      RelayState opened,
      long limitBytes,
      Source origin,
      Position start,
      List<TableChange> earlier) {
    this.connection = connection;
    this.source = connection.address.source();
    this.opened = opened;
    this.state = opened;
    this.start = start;
    wanted = new AtomicLong(start.lsn());
    confirmed = new AtomicLong(opened.confirmed());
    log = connection.store.relayLog(opened.id());
    requireSameRun(log.open(opened, start.lsn(), limitBytes));
    tables = origin.openTables(requireNonNull(SavedSource.peek(connection.address)), start);
    changes =
        Stream.concat(earlier.stream(), RelayedChanges.of(opened, tables()).stream()).toList();
    reader = new RelayReader(log, start, tables());
  }

  /** The {@link Bookmark#fingerprint} of a position in this log. */
  public static String fingerprintOf(RelayState log) {
    return FINGERPRINT + log.id();
  }

  public static boolean isOfALog(String fingerprint) {
    return fingerprint.startsWith(FINGERPRINT);
  }

  @Override
  public Bookmark start() {
    return new Bookmark(start, fingerprintOf(opened));
  }

  @Override
  public List<Relation> tables() {
    return layouts().stream().map(TableLayout::shape).toList();
  }

  @Override
  public List<TableChange> changes() {
    return changes;
  }

  @Override
  public List<TableLayout> layouts() {
    return tables.layouts();
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return tables.foreignKeys();
  }

  @Override
  public TableReader reader() {
    return tables.reader();
  }

  /** A table that is new to the log is read in chunks afterwards, so it needs no earlier events. */
  @Override
  public void follow(List<Relation> needed) {
    requireSameRun(log.follow(needed.stream().map(Relation::tableKey).collect(Collectors.toSet())));
    requireSameRun(connection.awaitGrant(log).epoch() == opened.epoch());
  }

  @Override
  public Position end() {
    Position end = tables.end();
    want(end.lsn());
    return end;
  }

  @Override
  public boolean hasPassed(Relation table, Position chunk, EventBatch last) {
    want(chunk.lsn());
    return Capture.super.hasPassed(table, chunk, last);
  }

  @Override
  public void hurry() {
    hurriedUntil = System.nanoTime() + HURRY_FOR.toNanos();
  }

  @Override
  public EventBatch read() {
    if (reader.isAt(state.head())) {
      awaitNews();
    }
    return tables.withTick(reader.read(state.head()));
  }

  /** Only the reading thread asks. */
  @Override
  public boolean hasEnded() {
    return state.closed() != null && reader.isAt(state.head());
  }

  @Override
  public SourceHistory history() {
    return new SourceHistory() {
      @Override
      public boolean mayHaveLost(long commitMicros) {
        return tables.mayHaveLost(commitMicros);
      }

      @Override
      public boolean mayHaveGoneBack() {
        return opened.doubted();
      }
    };
  }

  @Override
  public boolean convertsText() {
    return tables.convertsText();
  }

  @Override
  public void confirm(Position position) {
    // A turn that the log's end has cut short names a position beyond it.
    long lsn = Math.min(position.lsn(), state.head());
    try {
      if (confirmed.getAndAccumulate(lsn, Math::max) < lsn) {
        log.dropBefore(lsn);
      }
    } catch (Fault lost) {
      // The position is saved. The next read reports the failure.
    }
  }

  @Override
  public void check() {
    tables.closeIdleSessions();
    requireSameRun(connection.isSourceRunning());
  }

  @Override
  public long now() {
    return tables.now();
  }

  @Override
  public void tick() {
    want(tables.tick());
  }

  @Override
  public void close() {
    tables.close();
    connection.close();
  }

  private void want(long lsn) {
    if (lsn > Math.max(wanted.get(), state.head())) {
      requireSameRun(log.want(lsn));
      wanted.accumulateAndGet(lsn, Math::max);
      RelaySignal.toWriter(source).send();
    }
  }

  private void awaitNews() {
    Duration poll = wanted.get() > state.head() ? RelaySignal.HURRIED_POLL : RelaySignal.POLL;
    long seen = signals;
    signals =
        RelaySignal.toReaders(source)
            .await(seen, System.nanoTime() - hurriedUntil < 0 ? HURRIED_WAIT : poll);
    if (signals != seen || System.nanoTime() - polledAt >= poll.toNanos()) {
      polledAt = System.nanoTime();
      RelayState now = log.state().orElse(null);
      requireSameRun(now != null && now.epoch() == opened.epoch());
      state = requireNonNull(now);
    }
  }

  private void requireSameRun(boolean same) {
    if (!same) {
      throw new Fault(
          FailureCode.OUT_OF_DATE, "Source " + source + " has stopped or started again.");
    }
  }
}
