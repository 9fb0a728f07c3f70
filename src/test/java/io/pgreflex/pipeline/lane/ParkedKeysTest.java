package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.DeadLetter.State;
import io.pgreflex.store.DeadLetterWriter;
import io.pgreflex.store.DeadLetterWriter.NewLetter;
import io.pgreflex.testkit.RandomEvents;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * The model keeps each dead letter's state, and finds what an event must wait for by looking at
 * them all.
 */
class ParkedKeysTest {
  @Test
  void anEventWaitsExactlyIfAnEarlierOneOfItsKeyIsParkedAndTheStoreAgreesAfterAFlush() {
    RandomEvents.forSeeds(150, ParkedKeysTest::simulate);
  }

  private static void simulate(Random random) {
    RandomEvents source = new RandomEvents(random);
    MemoryLetters store = new MemoryLetters();
    ParkedKeys keys = new ParkedKeys(store);
    Map<Event, State> model = new LinkedHashMap<>();
    for (Event event : source.transaction(80)) {
      boolean waits =
          model.entrySet().stream()
              .anyMatch(each -> each.getValue().holdsKey() && blocks(each.getKey(), event));
      assertThat(keys.admit(List.of(event))).hasSize(waits ? 0 : 1);
      if (!waits && event.operation() == Operation.TRUNCATE) {
        model.replaceAll(
            (letter, state) ->
                letter.relation().equals(event.relation()) ? State.OVERTAKEN : state);
      }
      int dice = random.nextInt(12);
      if (waits) {
        model.put(event, State.WAITING);
      } else if (dice < 3) {
        State state = dice == 0 ? State.FAILED : State.PASSED_OVER;
        keys.park(event, state, "refused");
        model.put(event, state);
        assertThat(keys.admit(List.of(event))).as("a letter does not wait for itself").hasSize(1);
      } else {
        keys.written(List.of(event));
        model.replaceAll(
            (letter, state) ->
                state == State.PASSED_OVER && blocks(letter, event) ? State.OVERTAKEN : state);
      }

      if (random.nextInt(6) == 0) {
        keys.flush();
        assertThat(store.states).isEqualTo(model);
        // The operator discards a letter, and the lane reads the others again.
        model.keySet().stream()
            .filter(letter -> random.nextInt(4) == 0)
            .findFirst()
            .ifPresent(model::remove);
        store.states.keySet().retainAll(model.keySet());
        keys.reset(store.all());
      }
    }
  }

  /** A TRUNCATE's key is its table's, so it stands before every later event of that table. */
  private static boolean blocks(Event earlier, Event later) {
    return !Collections.disjoint(
        List.of(earlier.key(), earlier.oldKey()),
        List.of(later.key(), later.oldKey(), later.relation().tableKey()));
  }

  private static final class MemoryLetters implements DeadLetterWriter {
    final Map<Event, State> states = new LinkedHashMap<>();

    List<DeadLetter> all() {
      return states.keySet().stream()
          .map(
              e ->
                  new DeadLetter(
                      0,
                      e.position(),
                      e.key(),
                      e.oldKey(),
                      e.relation().tableKey(),
                      states.get(e),
                      false,
                      false,
                      -1,
                      0))
          .toList();
    }

    @Override
    public boolean canPark() {
      return true;
    }

    @Override
    public void put(List<NewLetter> letters) {
      letters.forEach(letter -> states.put(letter.event(), letter.state()));
    }

    @Override
    public void overtake(Collection<Position> positions) {
      overtakeIf(letter -> positions.contains(letter.position()));
    }

    @Override
    public void overtakeTable(Event truncate) {
      overtakeIf(
          letter ->
              letter.relation().equals(truncate.relation())
                  && letter.position().isBefore(truncate.position()));
    }

    @Override
    public void markSuspect(Collection<Position> positions) {
      throw new AssertionError("no target was suspected");
    }

    private void overtakeIf(Predicate<Event> passed) {
      states.replaceAll((letter, state) -> passed.test(letter) ? State.OVERTAKEN : state);
    }
  }
}
