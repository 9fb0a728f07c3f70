package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.Letters;
import io.pgreflex.host.Operator;
import io.pgreflex.host.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * What every reaction must do. A subclass gives a reaction that follows source "shop" of a {@link
 * Rig}, and says what its target has seen.
 */
public abstract class ReactionContract {
  protected final Rig rig = Rig.withItems();

  /** The keys of a reaction, in flow style and without id or sources. */
  protected abstract String keys();

  /** The ids of the inserted items that have reached the target, in the order that they did. */
  protected abstract List<Integer> seen();

  @AfterEach
  protected void closeRig() {
    rig.close();
  }

  @Test
  void deliversInCommitOrderAcrossAPauseAndACleanRestartAndRepeatsNothing() {
    String config = Rig.SHOP + "reactions: [{id: it, sources: [shop], " + keys() + "}]";
    rig.start(config)
        .source
        .sql("INSERT INTO items VALUES (3, 3), (1, 1)", "INSERT INTO items VALUES (2, 2)");
    Eventually.holds(() -> assertThat(seen()).containsExactly(3, 1, 2));

    Operator operator = new Operator(rig.blueprint());
    operator.setPaused("it", true);
    rig.start(config)
        .source
        .sql("INSERT INTO items SELECT i, i, E'\"é\\n' FROM generate_series(500, 4, -1) i");
    Eventually.holds(
        () ->
            assertThat(Status.of(rig.blueprint()))
                .anyMatch(row -> row.id().equals("it") && row.lagSeconds() > 0));
    rig.start(config);
    operator.setPaused("it", false);

    List<Integer> expected = new ArrayList<>(List.of(3, 1, 2));
    IntStream.iterate(500, id -> id >= 4, id -> id - 1).forEach(expected::add);
    Eventually.holds(() -> assertThat(seen()).isEqualTo(expected));
    assertThat(new Letters(rig.blueprint(), List.of(), null, null).list(1)).isEmpty();
  }
}
