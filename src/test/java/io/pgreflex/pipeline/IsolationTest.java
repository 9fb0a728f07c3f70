package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Outage;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class IsolationTest {
  private static final int ROWS = 60_000;
  private static final String IN_ORDER =
      "SELECT count(*), count(*) FILTER (WHERE id = place) FROM"
          + " (SELECT id, row_number() OVER (ORDER BY seq) AS place FROM calls) numbered";
  private static final String COUNTER =
      "- {kind: handler, id: other, sources: [shop], handler: count}\n";

  private final AtomicInteger counted = new AtomicInteger();
  private final TestHost rig =
      TestHost.withItems().bean("count", (ChangeHandler) change -> counted.incrementAndGet());

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aReactionThatIsDownHoldsBackNeitherTheOthersNorTheSlotAndCatchesUpInOrder() {
    String config =
        TestHost.SHOP + "reactions:\n" + TestHost.recorder("sync", "sources: [shop]") + COUNTER;
    rig.start(config).target.sql("DROP PROCEDURE record");
    write(1, ROWS);
    Eventually.holds(() -> assertThat(counted).hasValue(ROWS));
    rig.awaitConfirmed();
    assertThat(status("sync").backlogEvents()).isEqualTo(ROWS);
    assertThat(status("sync").lastError()).contains("does not exist");
    assertThat(status("other").backlogEvents()).isZero();

    rig.launch(config).createProcedure().awaitReady();
    write(ROWS + 1, ROWS + 1000);
    rig.target.awaitRows(IN_ORDER, "61000|61000");
    Eventually.holds(() -> assertThat(status("sync").backlogEvents()).isZero());
    Eventually.holds(() -> assertThat(counted).hasValue(ROWS + 1000));
  }

  @Test
  void aReactionThatHangsOverflowsToo() {
    CountDownLatch release = new CountDownLatch(1);
    List<Integer> handled = Collections.synchronizedList(new ArrayList<>());
    ChangeHandler slow =
        change -> {
          release.await();
          handled.add(change.row().getInt("id"));
        };
    rig.bean("slow", slow)
        .start(
            TestHost.SHOP
                + "reactions:\n- {kind: handler, id: slow, sources: [shop], handler: slow, timeoutMs: 600000}\n"
                + COUNTER);
    write(1, ROWS);
    Eventually.holds(() -> assertThat(counted).hasValue(ROWS));
    release.countDown();
    Eventually.holds(() -> assertThat(handled.size()).isEqualTo(ROWS));
    assertThat(handled).isSorted();
  }

  @Test
  void atItsLimitABacklogHoldsTheSourceBackAndSaysSo() {
    rig.start(
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop], backlogLimitMb: 1"));
    Admin control = new Admin(rig.config());
    control.setPaused("sync", true);
    Eventually.holds(() -> assertThat(status("sync").state()).isEqualTo("paused"));
    assertThat(rig.host().unready()).isEmpty();
    write(1, ROWS);
    rig.awaitUnready("limit of 1 MB", "Nothing is dropped");
    assertThat(rig.target.value("SELECT count(*) FROM calls")).isEqualTo("0");
    control.setPaused("sync", false);
    rig.target.awaitRows(IN_ORDER, "60000|60000");
    rig.awaitReady();
  }

  @Test
  void aLargeTransactionThatFailsHalfWayIsRepeatedWholeWhileTheOthersGoOn() {
    rig.target.sql(
        """
        CREATE TABLE gate AS SELECT false AS open;
        CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF NOT (SELECT open FROM gate) THEN RAISE disk_full; END IF; RETURN new;
        END $$;
        CREATE TRIGGER guard BEFORE INSERT ON calls FOR EACH ROW WHEN (new.id = 50000) EXECUTE FUNCTION guard()
        """);
    rig.start(
        TestHost.SHOP + "reactions:\n" + TestHost.recorder("sync", "sources: [shop]") + COUNTER);
    rig.source.sql(
        "INSERT INTO items SELECT i, i, repeat('x', 100) FROM generate_series(1, 80000) i",
        "INSERT INTO items VALUES (80001)");
    Eventually.holds(() -> assertThat(status("sync").backlogEvents()).isEqualTo(80_001));
    assertThat(counted.get()).isGreaterThanOrEqualTo(80_001);
    rig.target.sql("UPDATE gate SET open = true");
    rig.target.awaitRows(IN_ORDER, "80001|80001");
    assertThat(rig.target.value("SELECT count(DISTINCT xid) FROM calls WHERE id <= 80000"))
        .isEqualTo("1");
  }

  @Test
  void anOutageInTheMiddleOfABatchRepeatsNothingThatWasDone() {
    List<Integer> mailed = new CopyOnWriteArrayList<>();
    AtomicInteger outages = new AtomicInteger();
    ChangeHandler mailer =
        change -> {
          int id = change.row().getInt("id");
          if (id == 3 && outages.incrementAndGet() < 3) {
            throw new Outage("the mail server is down");
          }
          mailed.add(id);
        };
    rig.bean("mailer", mailer)
        .start(
            TestHost.SHOP
                + "reactions: [{kind: handler, id: m, sources: [shop], handler: mailer}]");
    rig.source.sql("INSERT INTO items VALUES (1), (2), (3), (4)");
    Eventually.holds(() -> assertThat(mailed).containsExactly(1, 2, 3, 4));
  }

  @Test
  void changingConcurrencyKeepsEachKeysOrderAndRepeatsNothing() {
    rig.source.sql("INSERT INTO items SELECT i, 0 FROM generate_series(1, 50) i");
    for (int concurrency : new int[] {3, 1, 4}) {
      rig.start(
          TestHost.SHOP
              + "reactions:\n"
              + TestHost.recorder("sync", "sources: [shop], concurrency: " + concurrency));
      for (int round = 0; round < 5; round++) {
        rig.source.sql("UPDATE items SET n = n + 1", "UPDATE items SET id = id + 100, n = n + 1");
      }
    }
    rig.target.awaitRows(
        "SELECT count(*), bool_and(n = place) FROM"
            + " (SELECT n, row_number() OVER (PARTITION BY id % 100 ORDER BY seq) AS place FROM calls) numbered",
        "1500|t");
  }

  private void write(int from, int to) {
    rig.source.sql(
        """
        DO $$ BEGIN FOR low IN %d..%d BY 500 LOOP
          INSERT INTO items SELECT i, i, repeat('x', 100) FROM generate_series(low, low + 499) i;
          COMMIT;
        END LOOP; END $$"""
            .formatted(from, to));
  }

  private StatusRow status(String id) {
    return new Admin(rig.config())
        .status().stream().filter(row -> row.id().equals(id)).findFirst().orElseThrow();
  }
}
