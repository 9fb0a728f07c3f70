package io.pgreflex.pipeline.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.testkit.ManualClock;
import io.pgreflex.testkit.MemoryBacklog;
import io.pgreflex.testkit.RandomEvents;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs a reader, a saver and some reactions in a random order, over real queues. */
class SafePositionTest {
  @Test
  void aPositionIsConfirmedOnlyAfterAllBeforeItIsDurableAndNoReactionHoldsItBack() {
    RandomEvents.forSeeds(150, random -> new Simulation(random).run());
  }

  /** A reaction, with all that it has committed or can find in its backlog after a crash. */
  private record Follower(EventQueue queue, MemoryBacklog backlog, List<Event> committed) {
    void deliver(int limit) {
      EventSlice slice = queue.take(limit, Duration.ZERO, () -> Position.END);
      if (slice == null || slice.open()) {
        assertThat(queue.rewind()).isTrue();
      } else {
        committed.addAll(slice.events());
        queue.commitTaken();
      }
    }

    Set<Event> durable() {
      return Stream.concat(committed.stream(), backlog.events().stream())
          .collect(Collectors.toSet());
    }
  }

  private static final class Simulation {
    private final Random random;
    private final RandomEvents source;
    private final ManualClock clock = new ManualClock();
    private final Deque<Runnable> spills = new ArrayDeque<>();
    private final List<Follower> followers = new ArrayList<>();
    private final List<Event> read = new ArrayList<>();
    private final SafePosition safe;
    private List<Event> restOfTransaction = List.of();
    private Position stored;
    private Position confirmed;
    // Each capture holds only the queries' changes since the last, so none may be skipped.
    private int captures;
    private int commits;
    private boolean storeFails;

    Simulation(Random random) {
      this.random = random;
      source = new RandomEvents(random);
      stored = source.position();
      confirmed = stored;
      for (int count = 1 + random.nextInt(3); count > 0; count--) {
        MemoryBacklog backlog = new MemoryBacklog();
        EntryStatus status = new EntryStatus("reaction", "r" + count, HostClock.SYSTEM);
        followers.add(
            new Follower(
                new EventQueue(backlog, Long.MAX_VALUE, status, spills::add, clock),
                backlog,
                new ArrayList<>()));
      }
      List<EventQueue> queues = followers.stream().map(Follower::queue).toList();
      safe = new SafePosition(stored, queues, this::capture, this::confirm, clock);
    }

    void run() {
      followers.forEach(each -> each.backlog.duringAppend(this::save));
      for (int step = 0; step < 100 || !restOfTransaction.isEmpty(); step++) {
        switch (random.nextInt(7)) {
          case 0, 1 -> read();
          case 2 -> clock.advance(Duration.ofMillis(random.nextInt(2500)));
          case 3 -> Optional.ofNullable(spills.poll()).ifPresent(Runnable::run);
          case 4 -> followers.get(random.nextInt(followers.size())).deliver(1 + random.nextInt(20));
          default -> save();
        }
      }
      followers.forEach(each -> each.backlog.duringAppend(() -> {}));
      if (random.nextBoolean()) {
        assertThat(safe.settle(source.position(), () -> {})).isTrue();
      } else {
        IntStream.range(0, 3).forEach(round -> idleWithAllReactionsDown());
      }
      assertThat(confirmed).isEqualTo(source.position());
    }

    private void idleWithAllReactionsDown() {
      safe.reach(new EventBatch(List.of(), source.position(), false));
      clock.advance(Duration.ofSeconds(6));
      safe.advance();
      while (!spills.isEmpty()) {
        spills.remove().run();
      }
      safe.advance();
    }

    private void read() {
      List<Event> all =
          restOfTransaction.isEmpty()
              ? source.transaction(1 + random.nextInt(4))
              : restOfTransaction;
      List<Event> part = all.subList(0, 1 + random.nextInt(all.size()));
      restOfTransaction = all.subList(part.size(), all.size());
      boolean open = !restOfTransaction.isEmpty();
      followers.forEach(each -> each.queue.add(new EventSlice(part, open), 1, () -> false));
      read.addAll(part);
      safe.reach(
          new EventBatch(part, open ? part.get(0).commit().first() : source.position(), open));
    }

    private void save() {
      storeFails = random.nextInt(10) == 0;
      try {
        safe.advance();
      } catch (Fault e) {
        assertThat(storeFails).isTrue();
      }
      storeFails = false;
    }

    private Consumer<Runnable> capture(Position position) {
      assertThat(restOfTransaction).as("captured inside a transaction").isEmpty();
      assertThat(position).isEqualTo(source.position());
      int number = captures++;
      List<Event> before = List.copyOf(read);
      return work -> {
        followers.forEach(
            each -> assertThat(each.durable().containsAll(before)).as("durable").isTrue());
        if (storeFails) {
          throw Fault.outage("The store is down.");
        }
        assertThat(number).isEqualTo(commits++);
        stored = position;
      };
    }

    private void confirm(Position position) {
      assertThat(position).isEqualTo(stored).isGreaterThanOrEqualTo(confirmed);
      confirmed = position;
    }
  }
}
