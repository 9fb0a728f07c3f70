package io.pgreflex.reaction.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.testkit.Samples;
import org.junit.jupiter.api.Test;

class UnorderedRunTest {
  @Test
  void onlyEventsThatCouldMeetInTwoPartitionsNeedABarrierBetween() {
    UnorderedRun run = new UnorderedRun(0, update(1, 2));

    assertThat(run.admits(update(2, 2))).as("stays with the new key").isTrue();
    assertThat(run.admits(update(3, 4))).as("moves another row").isTrue();
    assertThat(run.admits(Samples.item(5, "new"))).as("adds another row").isTrue();
    assertThat(run.admits(Samples.item(1, "again"))).as("uses the old key").isFalse();
    assertThat(run.admits(update(6, 3))).as("moves to an old key").isFalse();
    assertThat(run.admits(update(5, 7))).as("moves a row of this run").isFalse();
  }

  private static Event update(int from, int to) {
    return new Event(
        Samples.COMMIT,
        0,
        Samples.ITEMS,
        Operation.UPDATE,
        Tuple.of("" + from, "a"),
        Tuple.of("" + to, "b"),
        0);
  }
}
