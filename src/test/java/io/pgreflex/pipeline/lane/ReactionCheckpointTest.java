package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.testkit.RandomEvents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The model is the set of events that have been delivered or copied. */
class ReactionCheckpointTest {
  @Test
  void exactlyTheEventsThatAreDoneAreSkippedThroughRestartsAndChangesOfConcurrency() {
    RandomEvents.forSeeds(150, ReactionCheckpointTest::simulate);
  }

  private static void simulate(Random random) {
    RandomEvents source = new RandomEvents(random);
    List<Event> events =
        IntStream.range(0, 20)
            .mapToObj(i -> source.transaction(1 + random.nextInt(4)))
            .flatMap(List::stream)
            .toList();
    Set<Event> done = new HashSet<>();
    List<CheckpointMark> stored = new ArrayList<>();
    ReactionCheckpoint checkpoint = new ReactionCheckpoint();
    for (int step = 0; step < 12; step++) {
      int reach = 1 + random.nextInt(Math.min(events.size(), 5 * (step + 1)));
      CheckpointMark mark = randomMark(random, events.subList(0, reach), done);
      boolean advances =
          stored.stream()
              .noneMatch(
                  old ->
                      old.scope().equals(mark.scope())
                          && !old.position().isBefore(mark.position()));
      assertThat(checkpoint.beyond(List.of(mark))).hasSize(advances ? 1 : 0);
      checkpoint.advance(mark);
      stored.add(CheckpointMark.of(mark.scope(), mark.stored()));
      if (random.nextInt(4) == 0) {
        Collections.shuffle(stored, random);
        checkpoint = ReactionCheckpoint.of(random.nextBoolean() ? stored : checkpoint.marks());
      }

      List<Event> repeated = events.subList(random.nextInt(events.size()), events.size());
      assertThat(checkpoint.pending(repeated))
          .isEqualTo(repeated.stream().filter(event -> !done.contains(event)).toList());
      assertThat(checkpoint.beyond(stored)).isEmpty();
    }
    checkpoint.clear();
    assertThat(events).noneMatch(checkpoint::covers);
  }

  /** Does some work on the first events, and returns the mark that a sink would commit with it. */
  private static CheckpointMark randomMark(Random random, List<Event> first, Set<Event> done) {
    Position end = first.get(first.size() - 1).position().next();
    int dice = random.nextInt(6);
    if (dice == 0) {
      // A count is no place in the stream, however it compares with one.
      return new CheckpointMark(ReactionCheckpoint.REPLAYS, end);
    }
    if (dice == 1) {
      Relation table = RandomEvents.TABLES.get(random.nextInt(2));
      first.stream().filter(event -> event.relation().equals(table)).forEach(done::add);
      return new CheckpointMark("table " + table.tableKey(), end);
    }
    int sinks = 1 + random.nextInt(4);
    int sink = random.nextInt(sinks);
    first.stream()
        .filter(event -> ReactionCheckpoint.Share.indexOf(event.key(), sinks) == sink)
        .forEach(done::add);
    return new CheckpointMark(new ReactionCheckpoint.Share(sink, sinks).scope(), end);
  }
}
