package io.pgreflex.pipeline.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.testkit.ManualClock;
import io.pgreflex.testkit.MemoryBacklog;
import io.pgreflex.testkit.RandomEvents;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Interleaves a reader, a reaction and a backlog writer at random. The model is the list of all
 * events.
 */
class EventQueueTest {
  private static final int KB = 1024;

  @Test
  void eachEventIsTakenInOrderAndIsKeptUntilItIsCommitted() {
    RandomEvents.forSeeds(150, random -> new Simulation(random).run());
  }

  @Test
  void aReactionThatIsDownIsSpilledWhileTheReaderStillHasRoom() {
    List<Runnable> spills = new ArrayList<>();
    MemoryBacklog backlog = new MemoryBacklog();
    EventQueue queue =
        new EventQueue(
            backlog,
            100,
            new EntryStatus("reaction", "r", new ManualClock()),
            spills::add,
            new ManualClock());
    RandomEvents source = new RandomEvents(new Random(1));
    Runnable addOneMb =
        () -> queue.add(new EventSlice(source.transaction(1), false), KB * KB, () -> true);
    IntStream.range(0, 4).forEach(i -> addOneMb.run());
    assertThat(spills).isEmpty();

    queue.stalled(true);
    IntStream.range(0, 2).forEach(i -> addOneMb.run());

    assertThat(backlog.events()).as("written by the reader").isEmpty();
    assertThat(spills).hasSize(1).first().satisfies(Runnable::run);
    assertThat(backlog.events()).hasSize(6);
  }

  private static final class Simulation {
    private final Random random;
    private final RandomEvents source;
    private final MemoryBacklog backlog = new MemoryBacklog();
    private final Deque<Runnable> spills = new ArrayDeque<>();
    private final Deque<EventSlice> unread = new ArrayDeque<>();
    private final EventQueue queue;
    private final List<Event> added = new ArrayList<>();
    private final Set<Event> everStored = new HashSet<>();
    private boolean lastIsOpen;
    // Counts of the first events. Those before "forgotten" may have been dropped uncommitted.
    private int taken;
    private int committed;
    private int checkpointed;
    private int forgotten;
    private boolean restarted;

    Simulation(Random random) {
      this.random = random;
      this.source = new RandomEvents(random);
      long limit = random.nextBoolean() ? 20 : Long.MAX_VALUE;
      queue =
          new EventQueue(
              backlog,
              limit,
              new EntryStatus("reaction", "r", new ManualClock()),
              spills::add,
              new ManualClock());
      // With one thread, nothing could end a wait for room.
      queue.closing();
      backlog.duringAppend(
          () -> {
            react();
            check();
          });
    }

    void run() {
      for (int step = 0; step < 120 && !restarted; step++) {
        switch (random.nextInt(8)) {
          case 0, 1, 2 -> add();
          case 3 -> queue.requestSpill();
          case 4 -> Optional.ofNullable(spills.poll()).ifPresent(Runnable::run);
          case 5 -> queue.trim(() -> checkpointed = committed);
          default -> react();
        }
        check();
      }
      while (!unread.isEmpty()) {
        add();
      }
      for (int left = added.size(); left > 0 && committed < added.size() && !restarted; left--) {
        take();
      }
      if (!restarted) {
        assertThat(committed).isEqualTo(added.size());
        assertThat(queue.isIdle()).isTrue();
        assertThat(queue.isSafeBefore(Position.END)).isTrue();
        queue.trim(() -> {});
        assertThat(backlog.events()).isEmpty();
      }
    }

    private void add() {
      if (unread.isEmpty()) {
        List<Event> events = source.transaction(1 + random.nextInt(8));
        int part = random.nextInt(4) == 0 ? 2 : events.size();
        for (int from = 0; from < events.size(); from += part) {
          int to = Math.min(events.size(), from + part);
          unread.add(new EventSlice(events.subList(from, to), to < events.size()));
        }
      }
      EventSlice slice = unread.remove();
      queue.add(slice, random.nextInt((slice.open() ? 8000 : 1000) * KB), () -> false);
      added.addAll(slice.events());
      lastIsOpen = slice.open();
    }

    private void react() {
      if (restarted) {
        return;
      }
      if (random.nextInt(8) > 0) {
        take();
        return;
      }
      // The reaction takes some events and fails.
      var unused = queue.take(3, Duration.ZERO, () -> Position.END);
      restarted = !queue.rewind();
      assertThat(!restarted || forgotten > committed)
          .as("restarts only for what it forgot")
          .isTrue();
      taken = committed;
    }

    private void take() {
      EventSlice slice = queue.take(1 + random.nextInt(10), Duration.ZERO, () -> Position.END);
      if (slice == null) {
        assertThat(taken == added.size() || lastIsOpen)
            .as("holds back only an open transaction")
            .isTrue();
        assertThat(added.subList(taken, added.size()).stream().map(Event::commit).distinct())
            .hasSizeLessThan(2);
        return;
      }
      int end = taken + slice.events().size();
      assertThat(slice.events()).isEqualTo(added.subList(taken, end));
      taken = end;
      assertThat(slice.open())
          .isEqualTo(end == added.size() ? lastIsOpen : added.get(end).ordinal() > 0);
      if (slice.open()) {
        queue.forgetTaken();
        forgotten = taken;
      } else {
        queue.commitTaken();
        committed = taken;
      }
    }

    private void check() {
      Set<Event> stored = new HashSet<>(backlog.events());
      int durable = committed;
      while (durable < added.size() && stored.contains(added.get(durable))) {
        durable++;
      }
      if (durable < added.size()) {
        Position volatileEvent = added.get(durable).position();
        assertThat(queue.isSafeBefore(volatileEvent.next()))
            .as("safe past an event in memory")
            .isFalse();
        assertThat(queue.isIdle() && forgotten <= committed).as("idle with events to do").isFalse();
      }
      if (committed > 0) {
        assertThat(queue.isSafeBefore(added.get(committed - 1).position().next())).isTrue();
      }
      everStored.addAll(stored);
      assertThat(added.subList(checkpointed, added.size()))
          .as("trimmed before the checkpoint was saved")
          .noneMatch(event -> everStored.contains(event) && !stored.contains(event));
    }
  }
}
