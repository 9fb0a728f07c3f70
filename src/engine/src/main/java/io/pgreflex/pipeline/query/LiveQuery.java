package io.pgreflex.pipeline.query;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.pipeline.watch.ResultView;
import io.pgreflex.query.Query;
import io.pgreflex.query.StateDelta;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.store.Renames;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.StateStore;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A query in a pipeline: which transactions it is to see, where its changes go, and its saving. */
public final class LiveQuery {
  private final SavedQueries.Entry entry;
  private final Query query;
  private final EntryStatus status;
  private final StateStore store;
  private final RowErrors errors;
  private final Position ceiling;
  // The shape of the result, under the name that the query had before any rename.
  private final Relation eventShape;
  private final QueryRead read;
  private @Nullable String savedReads;
  private volatile boolean filling;
  private volatile boolean reading;
  private volatile @Nullable Fault readFailure;
  private List<SliceBuffer> followers = List.of();
  private ResultEmitter emitter;
  private Commit commit = new Commit("", 0, 0, 0);
  // The current transaction, at the time that the query is to see.
  private Commit timed = commit;
  private boolean listening;

  /** Runs a query whose state is that of the entry. */
  public LiveQuery(SavedQueries.Entry entry, Query query, EntryStatus status, RunContext run) {
    this.entry = entry;
    this.query = query;
    this.status = status;
    this.store = run.store();
    this.errors = new RowErrors(store.deadLetters(entry.id()), status);
    this.ceiling = requireNonNullElse(entry.ceiling(), Position.END);
    String name = store.renames().queryNames(Renames.EVENTS).get(entry.id());
    this.eventShape = name == null ? query.result() : query.result().renamed(name, name);
    this.emitter = emitter(List.of());
    this.savedReads = entry.reads();
    this.filling = entry.filling();
    try {
      this.read = new QueryRead(run, query, SavedReads.parse(entry.reads()), status);
    } catch (Fault e) {
      throw QueryFault.blame(entry.id(), e);
    }
    this.reading = !read.isDone();
  }

  public String id() {
    return entry.id();
  }

  public long feedNumber() {
    return entry.feedNumber();
  }

  public Query query() {
    return query;
  }

  public QueryRead read() {
    return read;
  }

  /** Whether its followers get nothing until it has read its tables. */
  public boolean isFilling() {
    return filling;
  }

  public ResultEmitter emitter(List<SliceBuffer> buffers) {
    return new ResultEmitter(eventShape, buffers, errors);
  }

  public void connect(List<SliceBuffer> buffers) {
    followers = buffers;
    emitter = emitter(filling ? List.of() : buffers);
    showState(false);
  }

  /** Called once its followers have been given its result. */
  public void filled() {
    filling = false;
    connect(followers);
  }

  /** A paused query goes on running, and only its followers wait. Any thread may call this. */
  public synchronized void showState(boolean paused) {
    Fault failure = readFailure;
    if (failure != null) {
      status.set(EntryStatus.State.DOWN, failure);
    } else if (filling || reading) {
      status.set(EntryStatus.State.READING);
    } else {
      status.set(paused ? EntryStatus.State.PAUSED : EntryStatus.State.RUNNING);
    }
  }

  /** See {@link QueryRead#poll}. */
  public Optional<List<Event>> pollRead(EventBatch last, boolean mayFetch) {
    Optional<List<Event>> rows = read.poll(last, mayFetch);
    readFailure = read.failure().orElse(null);
    return rows;
  }

  /**
   * Applies rows that were read, between two transactions. {@link #emit} must follow.
   *
   * @param at carries the position and the time that the rows are to have
   * @return whether a replay without these rows could go otherwise
   */
  public boolean take(List<Event> rows, Commit at) {
    long before = query.version();
    try {
      rows.forEach(row -> query.accept(query.needsClock() ? row.withCommit(at) : row));
      if (!rows.isEmpty()) {
        query.flush(at);
      }
      read.taken();
    } catch (Fault e) {
      throw halt(e, at.first().next());
    }
    reading = !read.isDone();
    return query.version() != before || (query.needsClock() && !rows.isEmpty());
  }

  /** Emits what has been flushed. */
  public void emit(Commit at, ResultEmitter output) {
    try {
      query.emit(at, output);
      errors.flush();
    } catch (Fault e) {
      throw halt(e, at.first().next());
    }
  }

  /** Ends the transactions that were not {@link #commit}ted. {@link #emit} must follow. */
  public void flush() {
    try {
      query.flush(timed);
    } catch (Fault e) {
      throw halt(e, commit.first());
    }
  }

  /** Whether it would give the same result for the transactions from here on if they were one. */
  public boolean canMergeFrom(Position position) {
    return !filling
        && read.isDone()
        && !query.needsClock()
        && entry.ceiling() == null
        && !position.isBefore(entry.floor());
  }

  public void begin(Commit next, long micros) {
    commit = next;
    timed = next.at(micros);
    listening = !next.first().isBefore(entry.floor()) && next.first().isBefore(ceiling);
  }

  /** Announces the events that {@link #accept} is about to be given. */
  public void expect(List<Event> events) {
    blaming(() -> read.expect(events));
  }

  public void accept(Event event) {
    try {
      Event admitted = read.admit(event);
      if (admitted != null && listening) {
        query.accept(timed.micros() == commit.micros() ? admitted : admitted.withCommit(timed));
      }
    } catch (Fault e) {
      throw halt(e, commit.first());
    }
  }

  public void commit() {
    try {
      if (listening) {
        emitter.begin(commit, Event.firstOrdinal(entry.feedNumber()));
        query.commit(timed, emitter);
        errors.flush();
      }
    } catch (Fault e) {
      throw halt(e, commit.first());
    }
  }

  /** Whether its clock has run so far ahead of the source's that it must be filled anew. */
  public static boolean isAhead(Query query, long now) {
    return query.clock() > now + 2 * SourceClock.TOLERANCE;
  }

  /** Whether one of the query's timers is due. */
  boolean isWaking(long nowMicros) {
    return entry.ceiling() == null && query.nextWake().orElse(Long.MAX_VALUE) <= nowMicros;
  }

  boolean isAheadOf(long now) {
    return entry.ceiling() == null && isAhead(query, now);
  }

  /** A query's clock cannot go back, so the next run reads it again, as of this position. */
  QueryFault restartClock(Position position) {
    store.queries().lowerCeiling(id(), position);
    return new QueryFault(
        id(), new Fault(FailureCode.OUT_OF_DATE, "Its clock is ahead of the database's."));
  }

  /** Captures what has changed since the last call, and returns the work of storing it. */
  public Runnable save() {
    StateDelta saved;
    try {
      saved = query.persistence().save();
    } catch (Fault e) {
      throw QueryFault.blame(id(), e);
    }
    if (!reading) {
      StateStorage storage = query.storage();
      String size =
          storage.isPartlyOnDisk()
              ? "Its state holds %,d rows, on disk and with %,d kB in memory."
              : "Its state holds %,d rows, %,d kB.";
      status.note(String.format(Locale.ROOT, size, query.rows(), storage.bytes() >> 10));
    }
    String reads = read.progress().json();
    boolean readsChanged = !Objects.equals(reads, savedReads);
    savedReads = reads;
    return () -> {
      if (!saved.chunks().isEmpty()) {
        blaming(
            () ->
                store
                    .queries()
                    .append(id(), saved.firstNumber(), saved.chunks(), saved.keepFrom()));
      }
      if (readsChanged) {
        store.queries().saveReads(id(), reads);
      }
    };
  }

  /** Answers the requests to see the result. */
  public void show(ResultView view, boolean busy) {
    blaming(() -> view.serve(query, busy));
  }

  /** Works a little on its local cache, between transactions. Returns whether more is due. */
  public boolean maintain(boolean idle) {
    try {
      return query.persistence().maintain(idle && !reading);
    } catch (Fault e) {
      throw QueryFault.blame(id(), e);
    }
  }

  /** Gives up any chunk that is on its way. */
  public void close() {
    read.abandon();
  }

  /** Does work on the query, and blames the query for the faults that are its own. */
  public void blaming(Runnable work) {
    try {
      work.run();
    } catch (Fault e) {
      throw QueryFault.blame(id(), e);
    }
  }

  /** The query's memory now holds part of a transaction, so the next run rebuilds it up to here. */
  private RuntimeException halt(Fault fault, Position at) {
    RuntimeException blamed = QueryFault.blame(id(), fault);
    if (blamed instanceof QueryFault) {
      store.queries().lowerCeiling(id(), at);
    }
    return blamed;
  }
}
