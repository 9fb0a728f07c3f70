package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays a reaction against a writer, on a clock of its own. */
class LoopCandidateTest {
  private static final Relation ITEMS =
      new Relation("shop", "public", "items", List.of(), List.of(), false);
  private static final long SECOND = 1_000_000;

  private final Deque<Event> waiting = new ArrayDeque<>();
  private final LoopCandidate chain = new LoopCandidate(false);
  private long now = SECOND;

  @Test
  void noSteadyApplicationIsALoopHoweverFarItsReactionLags() {
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      int rows = 1 + random.nextInt(random.nextBoolean() ? 3 : 3000);
      long perEvent = 50L + random.nextInt(2000);
      long period = (long) (rows * perEvent / (0.5 + 4 * random.nextDouble()));
      LoopCandidateTest run = new LoopCandidateTest();
      for (long at = SECOND; run.waiting.size() < 100_000; at += period) {
        run.commit(rows, at);
      }

      assertThat(run.isStopped(perEvent, 0))
          .as("%d rows each %d us, %d us an event", rows, period, perEvent)
          .isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 10})
  void aReactionWhoseEveryEventCausesMoreIsALoop(int factor) {
    commit(1, now);

    assertThat(isStopped(100, factor)).isTrue();
  }

  /** Delivers up to a second's worth at a time, but no part of a transaction. */
  private boolean isStopped(long perEvent, int writesPerEvent) {
    while (!waiting.isEmpty() && waiting.size() < 1_000_000 && now < 3600 * SECOND) {
      now = Math.max(now, waiting.getFirst().commit().micros()) + 100;
      List<Event> slice = new ArrayList<>(List.of(waiting.removeFirst()));
      while (!waiting.isEmpty()
          && waiting.getFirst().commit().micros() < now
          && (slice.size() * perEvent < SECOND
              || waiting.getFirst().commit().equals(slice.get(slice.size() - 1).commit()))) {
        slice.add(waiting.removeFirst());
      }
      chain.arrived(slice);
      if (chain.isLoop()) {
        return true;
      }
      long from = now;
      now += slice.size() * perEvent;
      commit(slice.size() * writesPerEvent, now - 1);
      now += chain.delivered(slice.get(slice.size() - 1), from, now);
    }
    return false;
  }

  private void commit(int rows, long at) {
    Event event =
        new Event(new Commit("shop", 1, at, at), 0, ITEMS, Operation.INSERT, null, Tuple.of(), 0);
    waiting.addAll(Collections.nCopies(rows, event));
  }
}
