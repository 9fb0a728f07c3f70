package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.lane.BackfillRequests.Task;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.pipeline.read.ChunkedRead;
import io.pgreflex.pipeline.read.ReadReport;
import io.pgreflex.pipeline.read.TableRead;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.EntryDeadLetters;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives a reaction the rows of its tables, on its lane and between its changes.
 *
 * <p>The lane delivers the stream up to a chunk's position, and then the chunk. A chunk is recorded
 * in the store first, so that a restart repeats the very same events. A kept table needs no record,
 * since a chunk that is read again does it no harm.
 */
final class Backfill {
  private static final Duration POLL = Duration.ofMillis(10);
  private static final int MIN_ROWS = 8;

  private record Delivering(TableRead read, ChunkDelivery chunk) {}

  private final LaneContext context;
  private final RunContext run;
  private final BackfillRequests requests;
  private final BatchSizer sizer;
  private final Runnable replay;
  private final ChunkedRead chunks;
  private final ReadReport report;
  private volatile boolean reload = true;
  private @Nullable Delivering delivering;
  private boolean progressed;
  // How many parts of the chunk on its way have been recorded.
  private int parts;

  // The last change that was not delivered as it came.
  private @Nullable Event withheld;

  Backfill(
      LaneContext context,
      RunContext run,
      BackfillRequests requests,
      BatchSizer sizer,
      Runnable replay) {
    this.replay = replay;
    this.context = context;
    this.run = run;
    this.requests = requests;
    this.sizer = sizer;
    chunks = new ChunkedRead(run, requests.areOfKeptTables());
    report = new ReadReport(context.status(), context.clock());
  }

  /** Any thread may call this. */
  void requestsChanged() {
    reload = true;
  }

  /** Called whenever the sinks have been opened, since the stream then goes back a little. */
  void prepare() {
    progressed = false;
    reload = true;
    loadIfDue();
  }

  /** Called whenever the sinks have been closed. */
  void disconnect() {
    requests.disconnect();
  }

  /** Whether any table is still to be read, if only once it is resumed. */
  boolean isDue() {
    return !requests.all().isEmpty();
  }

  /** Whether the lane should look again soon. */
  boolean isActive() {
    return delivering != null || requests.next().isPresent();
  }

  boolean hasSetAside() {
    return requests.hasSetAside();
  }

  /** Whether it has delivered since {@link #prepare}, or has nothing to deliver. */
  boolean hasProgressed() {
    return progressed || !isActive();
  }

  /** The lane must deliver nothing from this position on, until the next {@link #step}. */
  Position barrier() {
    return chunks.position().orElse(Position.END);
  }

  /** What the reaction is to get of the next changes. */
  List<Event> admit(List<Event> events) {
    List<Event> fitting = requests.fitting(events, this::requestsChanged);
    List<Event> admitted = isDue() ? chunks.admit(fitting) : fitting;
    if (!admitted.equals(events)) {
      withheld = events.get(events.size() - 1);
    }
    // A hole must be known before the change that left it is passed for good.
    requests.all().stream()
        .filter(task -> task.read().takeNews())
        .forEach(task -> requests.save(task, 0, () -> {}));
    return admitted;
  }

  /** Delivers the events of a chunk that was read for a comparison, at its place in the stream. */
  void mend(List<Event> events, OpenSinks sinks) {
    Set<Long> keys = events.stream().map(Event::key).collect(Collectors.toSet());
    dropLetters(letter -> keys.contains(letter.key()) || keys.contains(letter.oldKey()));
    List<Event> numbered = chunks.renumber(events);
    ChunkDelivery chunk = new ChunkDelivery(context, part -> numbered, 1, false);
    while (!chunk.isDone()) {
      chunk.deliverNext(sinks, sizer, () -> false);
    }
  }

  /** See {@link ChunkDelivery#peek}. */
  @Nullable EventSlice peek(Position from) {
    return delivering == null ? null : delivering.chunk.peek(from);
  }

  /** Does one piece of work between two transactions. Returns false if it is the stream's turn. */
  boolean step(OpenSinks sinks, EventQueue queue, BooleanSupplier stopping) {
    if (requests.retrySetAside()) {
      reload = true;
    }
    loadIfDue();
    if (!isDue()) {
      return false;
    }
    show();
    if (delivering != null) {
      deliverNext(delivering, sinks, stopping);
      return true;
    }
    fetchMore();
    Task task = chunks.current().flatMap(requests::of).orElse(null);
    if (task == null) {
      return false;
    }
    run.capture().hurry();
    if (chunks.position().isEmpty()) {
      poll(task);
    } else if (queue.hasTakenAllBefore(barrier())) {
      place(task, sinks);
    } else {
      return false;
    }
    return true;
  }

  private void loadIfDue() {
    if (!reload) {
      return;
    }
    reload = false;
    requests.load();
    chunks.watch(requests.reads());
    if (delivering != null && requests.of(delivering.read).isEmpty()) {
      delivering = null;
    }
    for (Task task : requests.all()) {
      if (delivering == null && task.request().recorded() > 0 && isUndelivered(task)) {
        deliver(task.read(), task.request().recorded(), task.recorded()::get);
      }
    }
    restIfDone();
  }

  private void restIfDone() {
    if (!isDue()) {
      report.clear();
      disconnect();
    }
  }

  private boolean isUndelivered(Task task) {
    List<Event> last = task.recorded().get(task.request().recorded() - 1);
    return task.read().isDone() || !context.checkpoint().pending(last).isEmpty();
  }

  private void fetchMore() {
    // One connection to the source outruns one sink.
    boolean splits = requests.areOfKeptTables() && context.planned().options().sinks() > 1;
    for (TableRead read : requests.readable()) {
      // A table without an order would hold its snapshot while the last chunk is delivered.
      if (!read.isOrdered() && delivering != null) {
        return;
      } else if (chunks.canFetch(read)) {
        parts = 0;
        // The reaction's changes wait for a chunk, so it holds one batch.
        chunks.fetch(read, Math.max(MIN_ROWS, sizer.events()), requests.heldKeys(), splits);
      }
    }
  }

  private void poll(Task task) {
    try {
      List<Event> part = chunks.poll(POLL);
      if (!part.isEmpty()) {
        record(task, parts++, part);
      }
    } catch (Fault e) {
      // The operator's request must not keep the reaction from its changes.
      if (!task.request().onDemand() || e.kind() == Fault.Kind.OUTAGE) {
        throw e;
      }
      context
          .status()
          .error(
              "The backfill of %s has ended. %s".formatted(task.request().label(), e.getMessage()));
      requests.abort(task, e.getMessage());
      reload = true;
    }
  }

  private static void record(Task task, int number, List<Event> part) {
    if (number == 0) {
      task.recorded().clear();
    }
    if (!part.isEmpty()) {
      task.recorded().put(number, part);
    }
  }

  private void place(Task task, OpenSinks sinks) {
    TableRead read = task.read();
    // From now on a replay would treat those changes otherwise.
    if (withheld != null) {
      sinks.commitThrough(withheld);
      withheld = null;
    }
    if (!read.hasBegun() && context.planned().mirrors() && !task.request().onDemand()) {
      dropLetters(letter -> letter.tableKey() == read.table().tableKey());
    }
    List<Event> events = chunks.complete().orElse(null);
    if (events == null) {
      return;
    }
    int earlier = parts;
    // The last of several parts is never empty.
    int count = earlier + (events.isEmpty() ? 0 : 1);
    // This comes first, as the read has moved on, and the next chunk may fail to start.
    deliver(read, count, part -> part == earlier ? events : task.recorded().get(part));
    // The source reads on while this chunk is recorded and delivered.
    fetchMore();
    if (earlier > 0 || !requests.areOfKeptTables()) {
      requests.save(task, count, () -> record(task, earlier, events));
    }
  }

  private void deliver(TableRead read, int count, IntFunction<List<Event>> byNumber) {
    boolean atomic = requests.areOfKeptTables() && !read.isOrdered();
    delivering = new Delivering(read, new ChunkDelivery(context, byNumber, count, atomic));
  }

  private void deliverNext(Delivering now, OpenSinks sinks, BooleanSupplier stopping) {
    if (!now.chunk.isDone()) {
      now.chunk.deliverNext(sinks, sizer, stopping);
    }
    progressed = true;
    if (now.chunk.isDone()) {
      Task task = requests.of(now.read).orElseThrow();
      if (now.read.isDone()) {
        finish(task);
      } else if (requests.areOfKeptTables()) {
        requests.save(task, 0, () -> {});
      }
      delivering = null;
    }
  }

  private void finish(Task task) {
    requests.finish(task);
    report.finished(task.read());
    // A row may have been refused for a unique value that another has given up since.
    if (requests.areOfKeptTables() && context.letters().replayTable(task.read().table())) {
      replay.run();
    }
    restIfDone();
  }

  /** Rows that are read take the place of their earlier events. */
  private void dropLetters(Predicate<DeadLetter> superseded) {
    EntryDeadLetters letters = context.letters();
    List<DeadLetter> own = letters.all().stream().filter(superseded).toList();
    if (!own.isEmpty()) {
      letters.remove(own);
      context.parkedKeys().reset(letters.all());
    }
  }

  private void show() {
    Optional<Task> next = requests.next();
    String waiting =
        next.isEmpty()
            ? "The backfill is paused."
            : chunks.obstacle().map(Fault::getMessage).orElse("");
    report.show(requests.reads(), next.orElse(requests.all().get(0)).read(), waiting);
  }
}
