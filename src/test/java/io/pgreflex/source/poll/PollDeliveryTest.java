package io.pgreflex.source.poll;

import io.pgreflex.event.Position;
import io.pgreflex.testkit.TestHost;
import org.junit.jupiter.api.Test;

class PollDeliveryTest {
  @Test
  void aReplayFromAnOlderWatermarkNeitherRepeatsNorSkipsARow() {
    try (TestHost rig = TestHost.withItems()) {
      String config =
          "sources: [{kind: postgres-poll, id: shop, dsn: '${SOURCE}', table: items, pollSince: n, pollInterval: 50ms}]\n"
              + "reactions:\n"
              + TestHost.recorder("it", "sources: [shop]");
      rig.source.sql("INSERT INTO items VALUES (3, 1), (2, 1), (1, 2)");
      rig.start(config).awaitCalls("add|2|1", "add|3|1", "add|1|2");

      // As after a crash that came before the watermark was saved.
      rig.stop()
          .source
          .sql("UPDATE pgreflex.sources SET position = '%s'".formatted(Position.ORIGIN));
      rig.source.sql("DELETE FROM items WHERE id < 3", "INSERT INTO items VALUES (4, 2), (5, 3)");
      rig.start(config).awaitCalls("add|2|1", "add|3|1", "add|1|2", "add|4|2", "add|5|3");
    }
  }
}
