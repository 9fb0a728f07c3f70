package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PauseTest {
  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aPausedSourceReadsNothingEvenAfterARestartAndThenMissesNothing() {
    String config = TestHost.SHOP + "reactions:\n" + TestHost.recorder("rec", "sources: [shop]");
    rig.start(config).source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");

    setPaused("source", "shop", true);
    rig.source.sql("INSERT INTO items VALUES (2, 2)");
    rig.start(config);
    awaitState("source", "shop", "paused");
    assertThat(read("source", "shop").traffic().events()).isZero();

    setPaused("source", "shop", false);
    rig.awaitCalls("add|1|1", "add|2|2");
  }

  @Test
  void aPausedQueryStaysCurrentWhileItsFollowersWait() {
    rig.start(
        TestHost.SHOP
            + "queries: [{id: all, sources: [{sourceId: shop}],"
            + " query: 'MATCH (i:items) RETURN i.id AS id, i.n AS n'}]\nreactions:\n"
            + TestHost.recorder("rec", "queries: [all]"));
    setPaused("query", "all", true);
    awaitState("reaction", "rec", "paused");

    rig.source.sql("INSERT INTO items VALUES (1, 1)", "UPDATE items SET n = 2");
    Eventually.holds(() -> assertThat(read("query", "all").traffic().events()).isEqualTo(2));
    assertThat(rig.target.rows("SELECT op FROM calls")).isEmpty();

    setPaused("query", "all", false);
    rig.awaitCalls("add|1|1", "set|1|2");
  }

  private void setPaused(String kind, String id, boolean paused) {
    new Admin(rig.config()).setPaused(id, paused);
    awaitState(kind, id, paused ? "paused" : "running");
  }

  private void awaitState(String kind, String id, String state) {
    Eventually.holds(() -> assertThat(read(kind, id).state()).isEqualTo(state));
  }

  private EntryMetrics read(String kind, String id) {
    return rig.host().monitor().metrics(kind, id).orElseThrow();
  }
}
