package io.pgreflex.pipeline.query;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.pipeline.watch.ResultView;
import io.pgreflex.query.Query;
import io.pgreflex.query.StateDelta;
import io.pgreflex.store.Renames;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.StateStore;
import java.util.List;
import java.util.Locale;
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
  private ResultEmitter emitter;
  private Commit commit = new Commit("", 0, 0, 0);
  // The current transaction, at the time that the query is to see.
  private Commit timed = commit;
  private boolean listening;

  private LiveQuery(SavedQueries.Entry entry, Query query, EntryStatus status, StateStore store) {
    this.entry = entry;
    this.query = query;
    this.status = status;

    this.store = store;
    this.errors = new RowErrors(store.deadLetters(entry.id()), status);
    this.ceiling = requireNonNullElse(entry.ceiling(), Position.END);
    String name = store.renames().queryNames(Renames.EVENTS).get(entry.id());
    this.eventShape = name == null ? query.result() : query.result().renamed(name, name);
    this.emitter = emitter(entry.feedNumber(), List.of());
  }

  public static LiveQuery load(
      SavedQueries.Entry entry,
      @Nullable Integer memoryLimitMb,
      EntryStatus status,
      StateStore store) {
    try {
      Query query = Query.restore(entry.id(), entry.definition(), memoryLimitMb);
      store.queries().load(entry.id(), query::load);
      query.loaded();
      return new LiveQuery(entry, query, status, store);
    } catch (Fault e) {
      throw QueryFault.blame(entry.id(), e.kind() == Fault.Kind.STALE ? unreadable(e) : e);
    }
  }

  /** Without the saved result, nobody can tell what the followers lack. */
  private static Fault unreadable(Fault cause) {
    return Fault.gap(
        cause.problem(),
        "Run the release that saved it, or give the query a new id to start it afresh.");
  }

  /** A query that is yet to be loaded from a snapshot, which finds its rows' errors again. */
  public static LiveQuery fresh(
      String id, Query query, Position floor, EntryStatus status, StateStore store) {
    store.deadLetters(id).removeAll();
    long number = store.source().nextFeedNumber();
    var entry = new SavedQueries.Entry(id, number, query.definition(), floor, null);
    return new LiveQuery(entry, query, status, store);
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

  public boolean reads(Relation table) {
    return query.tables().stream().anyMatch(table::isSameTable);
  }

  public ResultEmitter emitter(long feedNumber, List<SliceBuffer> buffers) {
    return new ResultEmitter(eventShape, feedNumber, buffers, errors);
  }

  public void connect(List<SliceBuffer> buffers) {
    emitter = emitter(entry.feedNumber(), buffers);

    status.set(EntryStatus.State.RUNNING);
  }

  public void seed(Event row) {
    blaming(() -> query.accept(row));
  }

  public void endSeeding(Commit snapshot) {
    blaming(() -> evaluate(snapshot, snapshot));
  }

  public void begin(Commit next, long micros) {
    commit = next;
    timed = next.at(micros);
    listening = !next.first().isBefore(entry.floor()) && next.first().isBefore(ceiling);
  }

  public void accept(Event event) {
    try {
      if (listening) {
        query.accept(timed.micros() == commit.micros() ? event : event.withCommit(timed));
      }
    } catch (Fault e) {
      throw halt(e);
    }
  }

  public void commit() {
    try {
      if (listening) {
        evaluate(commit, timed);
      }
    } catch (Fault e) {
      throw halt(e);
    }
  }

  /** Whether one of the query's timers is due. */
  boolean isWaking(long nowMicros) {
    return entry.ceiling() == null && query.nextWake().orElse(Long.MAX_VALUE) <= nowMicros;
  }

  boolean isAheadOf(long micros) {
    return entry.ceiling() == null && query.clock() > micros;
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
      saved = query.save();
    } catch (Fault e) {
      throw QueryFault.blame(id(), e);
    }
    String size = "Its state holds %,d rows, %,d kB.";
    status.note(String.format(Locale.ROOT, size, query.rows(), query.bytes() >> 10));
    return saved.chunks().isEmpty()
        ? () -> {}
        : () -> store.queries().append(id(), saved.firstNumber(), saved.chunks(), saved.keepFrom());
  }

  /** See {@link Query#differenceFrom}. */
  public void differenceFrom(@Nullable Query old, ResultEmitter output) {
    blaming(() -> query.differenceFrom(old, output));
  }

  /** Answers the requests to see the result. */
  public void show(ResultView view, boolean busy) {
    blaming(() -> view.serve(query, busy));
  }

  public void replaceSaved() {
    store.queries().replace(entry);
    save().run();
  }

  private void blaming(Runnable work) {
    try {
      work.run();
    } catch (Fault e) {
      throw QueryFault.blame(id(), e);
    }
  }

  private void evaluate(Commit transaction, Commit atItsTime) {
    emitter.begin(transaction);
    query.commit(atItsTime, emitter);
    errors.flush();
  }

  /** The query's memory now holds part of a transaction, so the next run rebuilds it up to here. */
  private RuntimeException halt(Fault fault) {
    RuntimeException blamed = QueryFault.blame(id(), fault);
    if (blamed instanceof QueryFault) {
      store.queries().lowerCeiling(id(), commit.first());
    }
    return blamed;
  }
}
