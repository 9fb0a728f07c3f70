package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.testkit.TargetFaults.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * What every reaction must do. A subclass gives a reaction that follows source "shop" of a {@link
 * TestHost}, and says what its target has seen.
 */
public abstract class ReactionContract {
  protected final TestHost rig = TestHost.withItems();

  /** The target must be reached through these. */
  protected final TargetFaults faults = new TargetFaults();

  private final List<Arrival> received = new CopyOnWriteArrayList<>();

  /**
   * An inserted item that has reached the target.
   *
   * @param eventId empty where the target keeps none, since nothing is ever repeated
   */
  public record Arrival(int item, String eventId) {}

  /** The keys of a reaction, in flow style and without id or sources. A test asks once. */
  protected abstract String keys();

  /** In the order of arrival. A kind with a real server asks that. */
  protected List<Arrival> arrivals() {
    return received;
  }

  protected Reaction.Guarantee guarantee() {
    return Reaction.Guarantee.AT_LEAST_ONCE;
  }

  /**
   * The target of a kind that calls a test's own code.
   *
   * @throws Outage if a fault says so
   */
  protected final void receive(int item, String eventId) {
    faults.around(() -> received.add(new Arrival(item, eventId)));
  }

  /** For a kind that writes to PostgreSQL: the rows of a table with the columns id and seq. */
  protected final List<Arrival> rowsOf(String table) {
    return rig.target.rows("SELECT id FROM " + table + " ORDER BY seq").stream()
        .map(id -> new Arrival(Integer.parseInt(id), ""))
        .toList();
  }

  @AfterEach
  protected void closeRig() {
    faults.set(Mode.HEALTHY);
    rig.close();
    faults.close();
  }

  @Test
  void keepsItsGuaranteeAndStopsNoOtherWhenItsTargetRefusesFailsAfterAWriteHoldsOrIsSlow() {
    Map<Integer, String> witnessed = new ConcurrentHashMap<>();
    rig.bean(
        "witness", (ChangeHandler) change -> witnessed.put(change.row().getInt("id"), change.id()));
    rig.start(
        TestHost.SHOP
            + """
            reactions:
            - {id: it, sources: [shop], retryAttempts: 0, %s}
            - {id: other, sources: [shop], kind: handler, handler: witness}
            """
                .formatted(keys()));
    List<Integer> inserted = new ArrayList<>();

    Eventually.holds(
        () ->
            assertThat(rig.host().monitor().allMetrics())
                .allMatch(each -> each.state().equals("running")));

    // A write fails first, while no confirmation of an earlier one can be on its way.
    for (Mode fault : List.of(Mode.WRITE_THEN_FAIL, Mode.REFUSE, Mode.HOLD, Mode.ANSWER_SLOWLY)) {
      List<Integer> before = List.copyOf(inserted);
      faults.set(fault);
      insertThree(inserted);
      // A failure is met again by a retry.
      faults.awaitHits(fault == Mode.HOLD || fault == Mode.ANSWER_SLOWLY ? 1 : 2);
      insertThree(inserted);
      Eventually.holds(
          () -> assertThat(witnessed).as("the other reaction").containsOnlyKeys(inserted));
      if (fault == Mode.WRITE_THEN_FAIL) {
        assertThat(seen())
            .as("the write that was not confirmed")
            .contains(inserted.get(before.size()));
      } else if (fault == Mode.REFUSE || fault == Mode.HOLD) {
        assertThat(seen()).as("%s", fault).isSubsetOf(before);
      }
      if (fault != Mode.ANSWER_SLOWLY) {
        faults.set(Mode.HEALTHY);
      }
      Eventually.holds(
          () ->
              assertThat(seen().stream().distinct().toList()).as("%s", fault).isEqualTo(inserted));
    }

    rig.stop();
    assertThat(seen()).endsWith(inserted.get(inserted.size() - 1));
    assertThat(rig.config().reactions().get(0).reaction().guarantee()).isEqualTo(guarantee());
    if (guarantee() == Reaction.Guarantee.EXACTLY_ONCE) {
      assertThat(seen()).isEqualTo(inserted);
    } else {
      assertThat(arrivals())
          .allSatisfy(each -> assertThat(each.eventId()).isEqualTo(witnessed.get(each.item())));
    }
    assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(1)).isEmpty();
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  void deliversInCommitOrderAcrossAPauseAndACleanRestartAndRepeatsNothing() {
    String config = TestHost.SHOP + "reactions: [{id: it, sources: [shop], " + keys() + "}]";
    rig.start(config)
        .source
        .sql("INSERT INTO items VALUES (3, 3), (1, 1)", "INSERT INTO items VALUES (2, 2)");
    Eventually.holds(() -> assertThat(seen()).containsExactly(3, 1, 2));

    Admin control = new Admin(rig.config());
    control.setPaused("it", true);
    rig.start(config)
        .source
        .sql("INSERT INTO items SELECT i, i, E'\"é\\n' FROM generate_series(500, 4, -1) i");
    Eventually.holds(
        () ->
            assertThat(new Admin(rig.config()).status())
                .anyMatch(row -> row.id().equals("it") && row.lagSeconds() > 0));
    rig.start(config);
    control.setPaused("it", false);

    List<Integer> expected = new ArrayList<>(List.of(3, 1, 2));
    IntStream.iterate(500, id -> id >= 4, id -> id - 1).forEach(expected::add);
    Eventually.holds(() -> assertThat(seen()).isEqualTo(expected));
    assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(1)).isEmpty();
  }

  private List<Integer> seen() {
    return arrivals().stream().map(Arrival::item).toList();
  }

  /**
   * In two transactions, and with falling ids, so that the order of keys is not that of commits.
   */
  private void insertThree(List<Integer> inserted) {
    int id = 1000 - inserted.size();
    rig.source.sql(
        "INSERT INTO items VALUES (%d, 0), (%d, 0)".formatted(id, id - 1),
        "INSERT INTO items VALUES (%d, 0)".formatted(id - 2));
    inserted.addAll(List.of(id, id - 1, id - 2));
  }
}
