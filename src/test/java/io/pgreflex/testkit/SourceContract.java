package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * What every source must do. It gives the events 1 to {@link #EVENTS} to the procedure {@code
 * record}, which is slow for one, refuses one, and is down while the source's connections are cut
 * and while the host restarts.
 */
public abstract class SourceContract {
  protected static final int EVENTS = 10;

  private static final int BAD = 6;
  private static final String TARGET =
      """
      INSERT INTO refused VALUES (6);
      CREATE TABLE outage (id) AS VALUES (3), (8);
      CREATE FUNCTION misbehave() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_sleep(0.1) WHERE new.id = 4;
        IF new.id IN (TABLE outage) THEN RAISE disk_full USING MESSAGE = 'down at ' || new.id; END IF;
        RETURN new;
      END $$;
      CREATE TRIGGER misbehave BEFORE INSERT ON calls FOR EACH ROW EXECUTE FUNCTION misbehave()""";

  /** What becomes of an event that was on its way during a fault. */
  protected enum Promise {
    EXACTLY_ONCE,
    AT_LEAST_ONCE,
    /** It may be lost, and then a gap stands in its place. */
    GAP_REPORTED
  }

  protected final TestHost rig = TestHost.withItems();

  /** A config that calls {@code record('add', N, N)} for the event N, and does not retry it. */
  protected abstract String config();

  protected abstract Promise promise();

  /** Makes the event happen. It must not wait for the host. */
  protected abstract void emit(int id);

  /** Waits until events that happen from now on will be seen. */
  protected void awaitListening() {}

  /** False if its events belong to one run of the host. */
  protected boolean outlivesRestart() {
    return true;
  }

  /** Ends all connections to the database that holds the source or its state. */
  protected void cut() {
    rig.source.sql(
        """
        SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name LIKE 'pgreflex%'""");
  }

  /** A config with a source "it" of these keys, whose events have their number in this field. */
  protected static String config(String sourceKeys, String field) {
    return """
        state: {dsn: '${SOURCE}'}
        sources: [{id: it, %s}]
        reactions:
        - {kind: storedproc-postgres, id: sync, sources: [it], dsn: '${TARGET}', retryAttempts: 0, defaultTemplate: {
            added: "CALL record('add', {{param %2$s}}, {{param %2$s}})", truncated: "CALL record('gap', 0, 0)"}}
        """
        .formatted(sourceKeys, field);
  }

  @AfterEach
  void closeRig() {
    rig.close();
  }

  @Test
  void deliversInOrderThroughEveryFaultAndLosesNothingInSilence() {
    rig.target.sql(TARGET);
    rig.launch(config());
    awaitListening();
    emit(1, 4);
    awaitOutageAt(3);

    cut();
    emit(5);
    awaitListening();
    emit(6, 8);
    rig.target.sql("DELETE FROM outage WHERE id = 3");
    awaitOutageAt(8);

    if (outlivesRestart()) {
      rig.stop();
      emit(9);
      rig.launch(config());
      awaitListening();
    }
    emit(EVENTS);
    rig.target.sql("DELETE FROM outage");
    rig.target.awaitRows("SELECT max(id) FROM calls", "" + EVENTS);

    assertDelivered(rig.target.rows("SELECT id FROM calls ORDER BY seq"));
    assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(EVENTS))
        .singleElement()
        .satisfies(letter -> assertThat(letter.reason()).contains("refusing " + BAD));
  }

  private void assertDelivered(List<String> calls) {
    List<Integer> ids = calls.stream().map(Integer::valueOf).toList();
    List<Integer> all = IntStream.rangeClosed(1, EVENTS).filter(id -> id != BAD).boxed().toList();
    switch (promise()) {
      case EXACTLY_ONCE -> assertThat(ids).isEqualTo(all);
      case AT_LEAST_ONCE -> assertThat(ids.stream().distinct()).containsExactlyElementsOf(all);
      case GAP_REPORTED -> {
        int last = -1;
        boolean gap = false;
        for (int id : ids) {
          if (id != 0) {
            int place = all.indexOf(id);
            assertThat(gap ? place > last : place == last + 1).as("%d in %s", id, ids).isTrue();
            last = place;
          }
          gap = id == 0;
        }
      }
    }
  }

  private void emit(int first, int last) {
    IntStream.rangeClosed(first, last).forEach(this::emit);
  }

  /** A source that is called is ready all the same, so this looks at the reaction itself. */
  private void awaitOutageAt(int id) {
    Eventually.holds(
        () ->
            assertThat(new Admin(rig.config()).status())
                .anyMatch(row -> String.valueOf(row.lastError()).contains("down at " + id)));
  }
}
