package io.pgreflex.pipeline.lane;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Batch;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.Interruption;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.watch.Meter;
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

/**
 * A reaction's open sinks, one for each unit of concurrency, and the sharing of keys among them.
 */
final class Sinks implements AutoCloseable {
  private final List<Sink> sinks = new ArrayList<>();
  private final List<Delivery> deliveries = new ArrayList<>();
  private final ExecutorService workers;
  private final Checkpoint checkpoint;
  private final Meter meter;
  private final int size;
  private final boolean sharesCommits;

  private Sinks(Seat seat) {
    String name = seat.subscriber().id();
    this.checkpoint = seat.checkpoint();
    this.meter = seat.vitals().meter();
    this.size = seat.subscriber().subscription().sinks();
    this.sharesCommits = seat.subscriber().reaction().sharesCommits();
    this.workers = Executors.newFixedThreadPool(size, work -> Crew.thread(name + " worker", work));
  }

  static Sinks open(Seat seat, Function<String, Claim> claim, LossCheck losses) {
    seat.member().requireFit();
    Subscriber subscriber = seat.subscriber();
    Sinks opened = new Sinks(seat);
    try {
      for (int i = 0; i < opened.size; i++) {
        Sink sink =
            seat.member()
                .names()
                .around(losses.around(subscriber.reaction().open(claim.apply(opened.scope(i)))));
        opened.sinks.add(sink);
        opened.deliveries.add(new Delivery(sink, seat));
      }
      return opened;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  List<Mark> marks() {
    return sinks.get(size - 1).marks();
  }

  boolean hasOtherLineage() {
    return sinks.get(0).hasOtherLineage();
  }

  void verify() {
    sinks.forEach(Sink::verify);
  }

  /** For work that must commit as one. */
  Delivery first() {
    return deliveries.get(0);
  }

  boolean areConcurrent() {
    return size > 1;
  }

  /** Delivers with no concurrency, and commits at {@code next} unless there is more to come. */
  void deliver(List<Event> events, boolean more, Position next) {
    deliver(0, events, more, next);
  }

  /** Delivers and commits each key's events in order, and different keys at the same time. */
  void deliverConcurrently(List<Event> events, KeySpellings spellings) {
    Map<Integer, List<Event>> shares = new HashMap<>();
    for (Event event : events) {
      int share = Checkpoint.Share.indexOf(event.key(), size);
      boolean spansShares =
          event.operation() == Operation.TRUNCATE
              || spellings.freesKey(event)
              || (event.before() != null
                  && Checkpoint.Share.indexOf(event.oldKey(), size) != share);
      if (spansShares) {
        forkAndJoin(shares);
        deliver(share, List.of(event), false, event.position().next());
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
    Crew.awaitQuietly(() -> workers.awaitTermination(5, TimeUnit.SECONDS));
    sinks.forEach(Sink::close);
  }

  private void forkAndJoin(Map<Integer, List<Event>> shares) {
    List<Callable<Object>> work = new ArrayList<>();
    shares.forEach(
        (share, events) -> {
          Position next = events.get(events.size() - 1).position().next();
          work.add(Executors.callable(() -> deliver(share, events, false, next)));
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

  private void deliver(int share, List<Event> events, boolean more, Position next) {
    int from = 0;
    while (!sharesCommits && from < events.size()) {
      int to = Batch.endOfTransaction(events, from);
      if (to == events.size()) {
        break;
      }
      deliverAsOne(share, events.subList(from, to), false, events.get(to - 1).position().next());
      from = to;
    }
    deliverAsOne(share, from == 0 ? events : events.subList(from, events.size()), more, next);
  }

  private void deliverAsOne(int share, List<Event> events, boolean more, Position next) {
    Delivery delivery = deliveries.get(share);
    Consumer<Position> commit = position -> delivery.commit(mark(share, position, events));
    try {
      delivery.write(events, more, commit);
    } catch (Interruption e) {
      checkpoint.advance(mark(share, e.reached(), events));
      throw e;
    } catch (Unparked e) {
      commit.accept(e.event().position());
      throw e;
    }
    if (!more) {
      commit.accept(next);
    }
    meter.time(events);
  }

  /** The position is nearly always in the last of the events' transactions. */
  private Mark mark(int share, Position position, List<Event> events) {
    for (int i = events.size() - 1; i >= 0; i--) {
      Commit commit = events.get(i).commit();
      if (commit.lsn() == position.lsn()) {
        return new Mark(scope(share), position, commit.micros());
      }
    }
    return new Mark(scope(share), position);
  }

  private String scope(int share) {
    return new Checkpoint.Share(share, size).scope();
  }
}
