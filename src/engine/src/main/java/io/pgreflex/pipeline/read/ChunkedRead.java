package io.pgreflex.pipeline.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.read.ReadProgress.Phase;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables for one follower, which is a reaction or a query, while their changes flow on. It is
 * used by the follower's thread alone.
 *
 * <p>The follower passes every change through {@link #admit}. It starts a chunk with {@link
 * #fetch}, and {@link #poll}s until the chunk has a {@link #position}. Once the stream has passed
 * that position, {@link #complete} gives the rows exactly as they are at that place in the stream.
 * Several chunks may be on their way. They take their places in the order in which they began.
 */
public final class ChunkedRead {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
  private static final long MAX_BYTES = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 128);

  private static final int MAX_PENDING = 2;

  private record Obstacle(Fault cause, long metAt) {}

  private final RunContext run;
  private final boolean keepsShape;
  private final PassedCommits passed = new PassedCommits();
  private final IdentityHashMap<Relation, Optional<TableRead>> byShape = new IdentityHashMap<>();
  private List<TableRead> reads = List.of();
  private long ordinal;
  private final Deque<PendingChunk> pending = new ArrayDeque<>();
  // The follower goes this far for an earlier chunk, so a later one cannot be placed before it.
  private Position earliest = Position.ORIGIN;
  private @Nullable TableRead lastRead;
  private final Map<TableRead, Obstacle> obstacles = new LinkedHashMap<>();

  /** With {@code keepsShape}, a table that is altered waits for the run that knows of it. */
  public ChunkedRead(RunContext run, boolean keepsShape) {
    this.keepsShape = keepsShape;
    this.run = run;
  }

  /**
   * One whose events are not delivered as they are, so that it takes no ordinals from the store.
   */
  public static ChunkedRead forComparing(RunContext run) {
    ChunkedRead chunks = new ChunkedRead(run, true);
    chunks.ordinal = Event.firstOrdinalOfChunks(0);
    return chunks;
  }

  /** Sets the reads whose changes are watched, and gives up any chunk that is on its way. */
  public void watch(List<TableRead> unfinished) {
    abandon();
    reads = unfinished;
    obstacles.keySet().retainAll(unfinished);
    byShape.clear();
  }

  /** Returns what the follower is to get of the next changes. */
  public List<Event> admit(List<Event> events) {
    Map<TableRead, List<Event>> byRead = new HashMap<>();
    for (Event event : events) {
      readOf(event)
          .ifPresent(read -> byRead.computeIfAbsent(read, r -> new ArrayList<>()).add(event));
    }
    if (byRead.isEmpty()) {
      return events;
    }
    Map<TableRead, ChangeFilter> filters = new HashMap<>();
    byRead.forEach((read, own) -> filters.put(read, new ChangeFilter(read, own)));
    List<Event> admitted = new ArrayList<>(events.size());
    for (Event event : events) {
      Optional<TableRead> read = readOf(event);
      read.ifPresent(each -> observe(each, event));
      Event result = read.isEmpty() ? event : requireNonNull(filters.get(read.get())).apply(event);
      if (result != null) {
        admitted.add(result);
      }
    }
    return admitted;
  }

  /** Whether a chunk of this table may be started. */
  public boolean canFetch(TableRead read) {
    Obstacle obstacle = obstacles.get(read);
    return !read.isDone()
        && (pending.isEmpty() || canRunBeside(read))
        && !run.capture().reader().isResting()
        && (obstacle == null || run.clock().hasElapsed(RETRY_AFTER, obstacle.metAt));
  }

  /**
   * Starts the next chunk of a table, with at most this many rows.
   *
   * @param splits whether the range after it may be read at the same time
   */
  public void fetch(TableRead read, int limit, HeldKeys held, boolean splits) {
    start(
        read,
        lastOf(read)
            .flatMap(PendingChunk::foreseenRest)
            .<ChunkStep>map(rest -> ChunkStep.Range.of(rest, limit, splits))
            .orElseGet(() -> ChunkStep.next(read, limit, held, splits)));
  }

  /** Starts a chunk that gives no events. */
  public void fetch(TableRead read, RangeChecksum checksum) {
    start(read, checksum);
  }

  /**
   * Gives the events of a {@link #forComparing comparison} their places among this follower's
   * chunks.
   */
  public List<Event> renumber(List<Event> events) {
    beginOrdinals();
    return events.stream()
        .map(
            e ->
                new Event(
                    e.commit(), ordinal++, e.relation(), e.operation(), e.before(), e.after(), 0))
        .toList();
  }

  private void beginOrdinals() {
    if (ordinal == 0) {
      ordinal = Event.firstOrdinalOfChunks(run.store().source().nextFeedNumber());
    }
  }

  private void start(TableRead read, ChunkStep step) {
    if (!read.equals(lastRead)) {
      passed.doubt();
    }
    beginOrdinals();
    if (pending.isEmpty()) {
      earliest = Position.ORIGIN;
    }
    pending.add(
        new PendingChunk(read, step, run.capture().reader(), passed.request(read, MAX_BYTES)));
    lastRead = read;
  }

  /** The read whose chunk comes next. */
  public Optional<TableRead> current() {
    return Optional.ofNullable(pending.peek()).map(each -> each.read);
  }

  /**
   * Waits for the next chunk. A table without an order comes in many parts, and all but the last
   * are returned here. They count only if {@link #complete} follows.
   */
  public List<Event> poll(Duration wait) {
    PendingChunk now = pending.peek();
    TableChunk part;
    try {
      part = now == null || now.last != null ? null : now.fetch.poll(wait);
    } catch (Fault e) {
      giveWay(e);
      if (e.code() != FailureCode.LOCK_CONFLICT) {
        throw e;
      }
      return List.of();
    }
    if (now == null || part == null) {
      return List.of();
    } else if (keepsShape && !part.table().isReadLike(now.read.table)) {
      giveWay(new Fault(FailureCode.LOCK_CONFLICT, part.table().label() + " was altered.", ""));
      return List.of();
    } else if (now.read.isOrdered() && !part.order().equals(now.read.order)) {
      throw new RestartRequest("the key of " + part.table().label() + " has changed");
    } else if (!part.more()) {
      earliest = earliest.max(part.position());
      now.last = part.at(earliest);
      return List.of();
    }
    now.earlierRows += part.rows().size();
    return events(
        now, part, out -> part.rows().forEach(row -> out.add(Operation.INSERT, null, row)));
  }

  /** The position that the stream must pass for the chunk in hand; empty if there is none. */
  public Optional<Position> position() {
    return Optional.ofNullable(pending.peek()).map(each -> each.last).map(TableChunk::position);
  }

  /** Ends the chunk in hand. Empty if too much has changed meanwhile, so that it is read again. */
  public Optional<List<Event>> complete() {
    PendingChunk now = pending.element();
    TableChunk chunk = requireNonNull(now.last);
    if (!now.fetch.canPatch(chunk.table())) {
      String problem = chunk.table().label() + " changed too much while it was being read.";
      giveWay(new Fault(FailureCode.LOCK_CONFLICT, problem, ""));
      return Optional.empty();
    }
    List<Event> events =
        events(now, chunk, out -> now.step.complete(now.read, chunk, now.fetch.unseen(), out));
    now.read.count(now.earlierRows);
    now.read.holesAreNext = now.step instanceof ChunkStep.Range;
    // The follower has now passed all that the source's log had when any of the reads began.
    reads.stream()
        .filter(read -> read.table.feed().equals(now.read.table.feed()))
        .forEach(read -> read.skip(Phase.CATCHING_UP, Phase.DELETES));
    passed.removeIncluded(chunk.snapshot());
    pending.remove();
    if (pending.stream().anyMatch(PendingChunk::isMisplaced)) {
      abandon();
    }
    obstacles.remove(now.read);
    return Optional.of(events);
  }

  /** Why the last chunk could not be read, until one is. */
  public Optional<Fault> obstacle() {
    return obstacles.values().stream().findFirst().map(Obstacle::cause);
  }

  public void abandon() {
    if (!pending.isEmpty()) {
      pending.forEach(chunk -> chunk.fetch.abandon());
      pending.clear();
      passed.doubt();
    }
  }

  /** A table without an order holds its snapshot until all of it is taken, so it is read alone. */
  private boolean canRunBeside(TableRead read) {
    return pending.size() < MAX_PENDING
        && read.isOrdered()
        && pending.element().read.isOrdered()
        && read.phase() != Phase.CATCHING_UP
        && lastOf(read)
            .map(last -> read.holes.isEmpty() && last.foreseenRest().isPresent())
            .orElse(true);
  }

  private Optional<PendingChunk> lastOf(TableRead read) {
    return pending.stream().filter(chunk -> chunk.read.equals(read)).reduce((first, last) -> last);
  }

  /** Gives up the next chunk's table for a moment. Any other goes on. */
  private void giveWay(Fault cause) {
    TableRead read = pending.element().read;
    pending.stream()
        .filter(chunk -> chunk.read.equals(read))
        .forEach(chunk -> chunk.fetch.abandon());
    pending.removeIf(chunk -> chunk.read.equals(read));
    passed.doubt();
    obstacles.put(read, new Obstacle(cause, run.clock().nanos()));
  }

  private Optional<TableRead> readOf(Event event) {
    return byShape
        .computeIfAbsent(
            event.relation(),
            shape -> reads.stream().filter(read -> read.table.isSameTable(shape)).findAny())
        .filter(read -> !read.isDone());
  }

  private void observe(TableRead read, Event event) {
    passed.add(event.commit());
    for (PendingChunk chunk : pending) {
      if (chunk.read.equals(read)) {
        chunk.fetch.observe(event);
      }
    }
  }

  /** All parts of a chunk are one transaction, which begins with the TRUNCATE if one is due. */
  private List<Event> events(PendingChunk of, TableChunk part, Consumer<ChunkStep.Output> changes) {
    boolean clears = of.commit == null && of.read.clears && !of.read.hasBegun();
    Commit commit =
        requireNonNullElseGet(of.commit, () -> Commit.ofRead(part.table().feed(), part.position()));
    of.commit = commit;
    List<Event> events = new ArrayList<>(part.rows().size() + 1);
    ChunkStep.Output out =
        (operation, before, after) ->
            events.add(new Event(commit, ordinal++, part.table(), operation, before, after, 0));
    if (clears) {
      out.add(Operation.TRUNCATE, null, null);
    }
    changes.accept(out);
    return events;
  }
}
