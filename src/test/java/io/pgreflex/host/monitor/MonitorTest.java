package io.pgreflex.host.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.EntryMetrics.Health;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MonitorTest {
  private static final String RECORDER =
      TestHost.SHOP
          + "reactions:\n"
          + TestHost.recorder("rec", "sources: [shop], retryAttempts: 1");

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void countsTimesAndKeepsWhatPassesThrough() {
    rig.start(RECORDER);
    rig.source.sql(
        "INSERT INTO items SELECT g, g FROM generate_series(1, 100) g",
        "INSERT INTO items VALUES (101, 7, 'x' || repeat('é', 500000))");

    Eventually.holds(
        () -> {
          assertThat(read("source", "shop").traffic().events()).isEqualTo(101);
          assertThat(read("reaction", "rec").traffic().events()).isEqualTo(101);
          assertThat(monitor().latencies("reaction", "rec").orElseThrow().upTo())
              .containsEntry(3600.0, 101L);
          assertThat(monitor().history("reaction", "rec", HistorySpan.MINUTES))
              .anyMatch(point -> point.perSecond() > 0 && point.latencySeconds() != null);
          assertThat(read("source", "shop").wal().retainedBytes()).isPositive();
        });
    assertThat(read("reaction", "rec").health()).isEqualTo(Health.GOOD);
    List<Event> recent = monitor().recent("source", "shop");
    assertThat(recent)
        .extracting(event -> event.after().text(0))
        .hasSize(10)
        .startsWith("101", "100");
    assertThat(recent.get(0).after().text(2)).matches("xé{100,2000}… \\(1000001 bytes\\)");
  }

  @Test
  void aStandbyShowsTheLettersAndTheBacklogThatTheActiveHostHas() {
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.start(RECORDER);
    rig.source.sql("INSERT INTO items VALUES (1, 13)");
    Eventually.holds(() -> assertThat(read("reaction", "rec").deadLetters()).isEqualTo(1));
    EntryMetrics warned = read("reaction", "rec");
    assertThat(warned.health()).isEqualTo(Health.WARNING);
    assertThat(warned.traffic().retries()).isEqualTo(1);
    assertThat(warned.lastError().problem()).contains("refusing 13");

    new Admin(rig.config()).setPaused("rec", true);
    Eventually.holds(() -> assertThat(read("reaction", "rec").state()).isEqualTo("paused"));
    rig.source.sql(
        "INSERT INTO items SELECT g, 0, repeat('x', 1000000) FROM generate_series(2, 11) g");

    try (Host standby = Host.start(rig.config())) {
      Eventually.holds(
          () -> {
            EntryMetrics seen = standby.monitor().metrics("reaction", "rec").orElseThrow();
            assertThat(seen.standby()).isTrue();
            assertThat(seen.state()).isEqualTo("paused");
            assertThat(seen.deadLetters()).isEqualTo(1);
            assertThat(seen.backlog().events()).isPositive();
            assertThat(seen.lagSeconds()).isPositive();
            assertThat(seen.lastError().problem()).contains("refusing 13");
          });
    }
  }

  @Test
  void aStoppedSourceGivesItsRemedyApart() {
    rig.start(RECORDER).stop();
    Eventually.holds(
        () ->
            rig.source.sql(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                    + " WHERE database = current_database()"));
    rig.launch(RECORDER);

    Eventually.holds(() -> assertThat(read("source", "shop").state()).isEqualTo("stopped"));
    EntryMetrics stopped = read("source", "shop");
    assertThat(stopped.health()).isEqualTo(Health.FAILING);
    assertThat(stopped.lastError().remedy()).contains("pgreflex resync");
    assertThat(stopped.lastError().problem()).contains("slot").doesNotContain("pgreflex resync");
  }

  @Test
  void showsWhatIsAddedAndForgetsWhatIsRemoved() {
    Admin admin = new Admin(rig.start(RECORDER).host());
    Map<String, Object> keys = Map.of("kind", "log", "sources", List.of("shop"));
    admin.create(List.of(new Definition(DefinitionCategory.REACTION, "extra", keys)));
    assertThat(monitor().allMetrics())
        .extracting(EntryMetrics::id)
        .containsExactlyInAnyOrder("shop", "rec", "extra");

    admin.delete(DefinitionCategory.REACTION, "extra", false);
    assertThat(monitor().allMetrics()).extracting(EntryMetrics::id).containsExactly("shop", "rec");
  }

  @Test
  void theTimeLeftFollowsFromTheRecentRateOfWriting() {
    WriteRate rate = new WriteRate();
    rate.observe(0, 0);
    assertThat(rate.secondsFor(1000)).isNull();

    rate.observe(1_000_000, TimeUnit.MINUTES.toNanos(10));
    rate.observe(1_000_500, TimeUnit.MINUTES.toNanos(11));
    assertThat(rate.secondsFor(1000)).isEqualTo(120);
  }

  private HostMonitor monitor() {
    return rig.host().monitor();
  }

  private EntryMetrics read(String kind, String id) {
    return monitor().metrics(kind, id).orElseThrow();
  }
}
