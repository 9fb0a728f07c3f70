package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class SlotWaitTest {
  @Test
  void statusNamesTheTransactionThatHoldsUpANewSlot() throws SQLException {
    try (TestHost rig = TestHost.withItems();
        Connection open = rig.source.connect()) {
      open.setAutoCommit(false);
      open.createStatement()
          .execute("SET application_name = forgotten; INSERT INTO items VALUES (1)");
      rig.launch(TestHost.SHOP + "reactions: [{kind: log, id: say, sources: [shop]}]");
      Eventually.holds(
          () -> assertThat(sourceDetail(rig)).contains("until the open transaction", "forgotten"));
      open.commit();
      rig.awaitReady();
      Eventually.holds(() -> assertThat(sourceDetail(rig)).isEmpty());
    }
  }

  private static String sourceDetail(TestHost rig) {
    return new Admin(rig.config()).status().stream().findFirst().map(StatusRow::detail).orElse("");
  }
}
