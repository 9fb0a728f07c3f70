package io.pgreflex.pipeline.lane;

import io.pgreflex.api.Operation;
import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.lane.ReactionCheckpoint.Share;
import io.pgreflex.pipeline.watch.EventCounter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** A reaction's open sinks, one for each unit of concurrency. It shares the keys among them. */
final class OpenSinks implements AutoCloseable {
  private final List<Sink> sinks = new ArrayList<>();
  private final List<SinkWriter> writers = new ArrayList<>();
  private final ExecutorService workers;
  private final ReactionCheckpoint checkpoint;
  private final EventCounter counter;
  private final int size;
  private final boolean sharesCommits;
  private final boolean mirrorsExactly;

  OpenSinks(
      LaneContext context, Function<String, CheckpointOwner> ownerOfScope, LostWriteCheck losses) {
    context.reaction().requireFit();
    PlannedReaction planned = context.planned();
    checkpoint = context.checkpoint();
    counter = context.status().counter();
    size = planned.options().sinks();
    sharesCommits = planned.reaction().sharesCommits();
    mirrorsExactly = planned.mirrors() && planned.isExactlyOnce();
    String name = context.id() + " worker";
    workers = Executors.newFixedThreadPool(size, work -> SupervisedThreads.thread(name, work));
    try {
      for (int i = 0; i < size; i++) {
        Sink sink = planned.reaction().open(ownerOfScope.apply(scope(i)));
        sinks.add(sink);
        losses.opened(sink);
        writers.add(new SinkWriter(sink, context, losses));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  List<CheckpointMark> marks() {
    return sinks.get(size - 1).marks();
  }

  boolean hasOtherLineage() {
    return sinks.get(0).hasOtherLineage();
  }

  void verify() {
    sinks.forEach(Sink::verify);
  }

  /** The writer for work that must commit as one. */
  SinkWriter first() {
    return writers.get(0);
  }

  boolean areConcurrent() {
    return size > 1;
  }

  /** Delivers, and commits at {@code next} unless more is to come. Concurrent sinks always do. */
  void deliver(List<Event> events, boolean more, Position next, AmbiguousKeys spellings) {
    if (!areConcurrent()) {
      deliver(Share.ALL, events, more, next);
    } else if (mirrorsExactly && events.stream().anyMatch(event -> spansShares(event, spellings))) {
      // Each such event would cost a commit of every sink, and one sink takes a whole batch sooner.
      deliver(Share.ALL, events, false, events.get(events.size() - 1).position().next());
    } else {
      deliverConcurrently(events, spellings);
    }
  }

  /** Commits that all up to this event is done, though some of it was given to no sink. */
  void commitThrough(Event event) {
    Position next = event.position().next();
    for (int share = 0; share < size; share++) {
      if (checkpoint.get(scope(share)).isBefore(next)) {
        writers.get(share).commit(mark(new Share(share, size), next, List.of(event)));
      }
    }
  }

  /** Keeps each key's events in order, and delivers different keys at the same time. */
  private void deliverConcurrently(List<Event> events, AmbiguousKeys spellings) {
    Map<Integer, List<Event>> shares = new HashMap<>();
    for (Event event : events) {
      int share = Share.indexOf(event.key(), size);
      if (spansShares(event, spellings)) {
        forkAndJoin(shares);
        deliver(new Share(share, size), List.of(event), false, event.position().next());
      } else {
        shares.computeIfAbsent(share, index -> new ArrayList<>()).add(event);
      }
    }
    forkAndJoin(shares);
  }

  /** No worker is left running, since it could commit behind the back of the next sinks. */
  @Override
  public void close() {
    workers.shutdownNow();
    SupervisedThreads.awaitQuietly(() -> workers.awaitTermination(5, TimeUnit.SECONDS));
    sinks.forEach(Sink::close);
  }

  private boolean spansShares(Event event, AmbiguousKeys spellings) {
    return event.operation() == Operation.TRUNCATE
        || spellings.freesKey(event)
        || (event.before() != null
            && Share.indexOf(event.oldKey(), size) != Share.indexOf(event.key(), size));
  }

  private void forkAndJoin(Map<Integer, List<Event>> shares) {
    List<Callable<Object>> work = new ArrayList<>();
    shares.forEach(
        (share, events) -> {
          Position next = events.get(events.size() - 1).position().next();
          work.add(Executors.callable(() -> deliver(new Share(share, size), events, false, next)));
        });
    shares.clear();
    try {
      for (Future<Object> done : workers.invokeAll(work)) {
        done.get();
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException outage ? outage : new IllegalStateException(e);
    }
  }

  private void deliver(Share share, List<Event> events, boolean more, Position next) {
    int from = 0;
    while (!sharesCommits && from < events.size()) {
      int to = EventBatch.endOfTransaction(events, from);
      if (to == events.size()) {
        break;
      }
      deliverAsOne(share, events.subList(from, to), false, events.get(to - 1).position().next());
      from = to;
    }
    deliverAsOne(share, from == 0 ? events : events.subList(from, events.size()), more, next);
  }

  private void deliverAsOne(Share share, List<Event> events, boolean more, Position next) {
    writers.get(share.index()).trace(events, () -> writeAndCommit(share, events, more, next));
  }

  private void writeAndCommit(Share share, List<Event> events, boolean more, Position next) {
    SinkWriter writer = writers.get(share.index());
    Consumer<Position> commit = position -> writer.commit(mark(share, position, events));
    try {
      writer.write(events, more, commit);
    } catch (PartialWrite e) {
      checkpoint.advance(mark(share, e.reached(), events));
      throw e;
    } catch (NowhereToPark e) {
      commit.accept(e.event().position());
      throw e;
    }
    if (!more) {
      commit.accept(next);
    }
    counter.time(events);
  }

  /** The position is nearly always in the last of the events' transactions. */
  private static CheckpointMark mark(Share share, Position position, List<Event> events) {
    String scope = new Share(share.index(), share.of(), Event.isInChunk(position)).scope();
    for (int i = events.size() - 1; i >= 0; i--) {
      Commit commit = events.get(i).commit();
      if (commit.lsn() == position.lsn()) {
        return new CheckpointMark(scope, position, commit.micros());
      }
    }
    return new CheckpointMark(scope, position);
  }

  private String scope(int share) {
    return new Share(share, size).scope();
  }
}
