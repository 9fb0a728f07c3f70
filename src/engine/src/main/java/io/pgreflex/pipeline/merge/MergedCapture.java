package io.pgreflex.pipeline.merge;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.store.SavedTurns;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An open {@link MergedSource}. Only the end of a turn is a position to go on from. */
final class MergedCapture implements Capture {
  private static final int MAX_EVENTS = 4096;
  private static final int MAX_SECONDS_APART = 10;

  private final String id;
  private final Bookmark start;
  private final long era;
  private final TurnLog turnLog;
  private final List<ReadAhead> readers;
  private final Semaphore arrivals;
  private final SourceHistory history;
  private long number;
  // Within the current turn: how many transactions, and the latest under its old and new name.
  private int transactions;
  private @Nullable Commit original;
  private Commit commit;

  MergedCapture(
      String id, Position start, TurnLog turnLog, List<ReadAhead> readers, Semaphore arrivals) {
    this.id = id;
    this.era = start.era();
    this.turnLog = turnLog;
    this.readers = readers;
    this.arrivals = arrivals;
    var pasts = readers.stream().map(reader -> reader.capture().history()).toList();
    this.history = new MergedHistory(TurnLog.startOf(turnLog.next(), era), pasts);
    this.start = new Bookmark(start, fingerprint(capture -> capture.start().fingerprint()));
    this.number = TurnLog.turnAt(start);
    this.commit = new Commit(id, era, 0, 0);
  }

  @Override
  public Bookmark start() {
    return start;
  }

  @Override
  public List<Relation> tables() {
    return all(Capture::tables, (table, reader) -> reader.rename(table));
  }

  @Override
  public List<TableChange> changes() {
    return all(Capture::changes, (change, reader) -> change.of(reader.rename(change.table())));
  }

  @Override
  public List<TableLayout> layouts() {
    return all(Capture::layouts, (layout, reader) -> layout.of(reader.rename(layout.shape())));
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    List<ForeignKey> keys = new ArrayList<>();
    for (ReadAhead reader : readers) {
      reader.capture().foreignKeys().forEach(key -> keys.add(key.renamed(reader::rename)));
    }
    return keys;
  }

  @Override
  public MergedTableReader reader() {
    return new MergedTableReader(readers);
  }

  /** Adds a turn for each member up to its own end. No other thread may be reading. */
  @Override
  public Position end() {
    for (int i = 0; i < readers.size(); i++) {
      var unused = turnLog.add(i, readers.get(i).capture().end());
    }
    return TurnLog.startOf(turnLog.next(), era);
  }

  @Override
  public boolean hasPassed(Relation table, Position chunk, EventBatch last) {
    return turnLog.get(number) == null && reader().memberOf(table).hasPassed(table, chunk);
  }

  @Override
  public void hurry() {
    readers.forEach(reader -> reader.capture().hurry());
  }

  @Override
  public void follow(List<Relation> tables) {
    readers.forEach(reader -> reader.follow(tables));
  }

  @Override
  public boolean convertsText() {
    return readers.stream().anyMatch(reader -> reader.capture().convertsText());
  }

  @Override
  public EventBatch read() {
    arrivals.drainPermits();
    SavedTurns.Turn stored = turnLog.get(number);
    SavedTurns.Turn turn = stored != null ? stored : addTurn();
    List<Event> events = turn == null ? List.of() : take(turn);
    if (turn != null && isOver(turn)) {
      number++;
      transactions = 0;
      original = null;
    } else if (events.isEmpty()) {
      if (turn != null) {
        readers.get(turn.member()).rethrow();
      }
      awaitArrival();
    }
    return new EventBatch(events, TurnLog.startOf(number, era), transactions > 0);
  }

  @Override
  public SourceHistory history() {
    return history;
  }

  @Override
  public void confirm(Position position) {
    long turn = TurnLog.turnAt(position);
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).capture().confirm(turnLog.reached(i, turn));
    }
    turnLog.dropBefore(turn, readers.size());
  }

  @Override
  public void check() {
    readers.forEach(ReadAhead::check);
  }

  @Override
  public String fingerprint() {
    return fingerprint(Capture::fingerprint);
  }

  @Override
  public long now() {
    return readers.get(0).capture().now();
  }

  /** A tick is the last of its turn, so a replay without it numbers the others alike. */
  @Override
  public void tick() {
    var clocks = readers.stream().mapToLong(reader -> reader.capture().now()).summaryStatistics();
    long seconds = TimeUnit.MICROSECONDS.toSeconds(clocks.getMax() - clocks.getMin());
    if (seconds > MAX_SECONDS_APART) {
      throw new Fault(
          FailureCode.UNAVAILABLE,
          "The clocks of its databases are %d s apart, so its timers cannot be right."
              .formatted(seconds),
          "Correct the one that is wrong.");
    }
    readers.get(0).capture().tick();
  }

  @Override
  public void close() {
    readers.forEach(ReadAhead::close);
  }

  /** Adds a turn for the member whose next transaction is oldest, to stay close to real order. */
  private SavedTurns.@Nullable Turn addTurn() {
    int chosen = -1;
    long oldest = Long.MAX_VALUE;
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).requireCurrent(turnLog.reached(i, number));
      Position idle = readers.get(i).lastTurnOfSlot();
      if (idle != null) {
        return turnLog.add(i, idle);
      }
      Event next = readers.get(i).peek();
      if (next != null && next.commit().micros() < oldest) {
        oldest = next.commit().micros();
        chosen = i;
      }
    }
    return chosen < 0 ? null : turnLog.add(chosen, readers.get(chosen).endOfTurn());
  }

  private List<Event> take(SavedTurns.Turn turn) {
    ReadAhead reader = readers.get(turn.member());
    List<Event> events = new ArrayList<>();
    for (Event e; events.size() < MAX_EVENTS && (e = reader.poll(turn.until())) != null; ) {
      // Only a turn of end() can run out of numbers. Its last transactions then count as one.
      if (!e.commit().equals(original) && transactions < TurnLog.MAX_TRANSACTIONS) {
        original = e.commit();
        commit =
            new Commit(
                id, era, TurnLog.lsn(number, transactions++), original.micros(), original.xid());
      }
      Relation table = reader.renameQuickly(e.relation());
      events.add(new Event(commit, e.ordinal(), table, e.operation(), e.before(), e.after(), 0));
    }
    return events;
  }

  /** A turn of {@link #end} may reach beyond a log that was then closed. */
  private boolean isOver(SavedTurns.Turn turn) {
    ReadAhead reader = readers.get(turn.member());
    return reader.hasGivenAllBefore(turn.until()) || reader.isExhausted();
  }

  private void awaitArrival() {
    try {
      var unused = arrivals.tryAcquire(100, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private <T> List<T> all(Function<Capture, List<T>> ofMember, BiFunction<T, ReadAhead, T> rename) {
    return readers.stream()
        .flatMap(
            reader ->
                ofMember.apply(reader.capture()).stream().map(each -> rename.apply(each, reader)))
        .toList();
  }

  private String fingerprint(Function<Capture, String> fingerprint) {
    return readers.stream().map(ReadAhead::capture).map(fingerprint).collect(joining("\n"));
  }
}
