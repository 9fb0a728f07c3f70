package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Reactions that write to the table that they follow. */
class LoopsTest {
  private static final String BUMP =
      "updated: 'UPDATE items SET n = n + 1 WHERE id = {{param after.id}}";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aProcedureThatKeepsTriggeringItselfIsStoppedAmidOtherTrafficUntilItIsResumed() {
    rig.source.sql("INSERT INTO items VALUES (1, 0)", "CREATE TABLE fuel AS SELECT 1");
    rig.start(procedure(BUMP + " AND EXISTS (TABLE fuel)'", ""));
    rig.source.sql("UPDATE items SET n = 1");

    Eventually.holds(
        () -> {
          rig.source.sql("INSERT INTO items SELECT max(id) + 1 FROM items");
          assertThat(String.join("", rig.host().unready()))
              .contains("Reaction it is stopped", "keeps triggering itself", "ignoreOwnWrites");
        });
    rig.source.sql("DELETE FROM fuel");
    new Admin(rig.config()).setPaused("it", false);
    rig.awaitReady();
  }

  @Test
  void soIsOneThatMultiplies() {
    rig.source.sql("CREATE SEQUENCE ids START 2");
    rig.start(
        procedure(
            "added: \"INSERT INTO items SELECT nextval('ids') FROM generate_series(1, 2)\"", ""));
    rig.source.sql("INSERT INTO items VALUES (1)");
    rig.awaitUnready("keeps triggering itself");
  }

  @Test
  void oneThatExplodesIsStoppedWithinAFewSteps() {
    rig.source.sql("INSERT INTO items SELECT generate_series(1, 10), 0");
    rig.start(procedure("updated: 'UPDATE items SET n = n + 1'", ""));
    rig.source.sql("UPDATE items SET n = 0 WHERE id = 1");
    rig.awaitUnready("keeps triggering itself");
    assertThat(rig.source.value("SELECT sum(n) < 20000 FROM items")).isEqualTo("t");
  }

  @Test
  void soIsAHandlerThatWritesThroughItsOwnConnection() throws SQLException {
    try (Connection own = rig.source.connect()) {
      ChangeHandler handler =
          change ->
              own.createStatement()
                  .execute(
                      "INSERT INTO items VALUES (%d)".formatted(change.row().getInt("id") + 1));
      rig.bean("again", handler)
          .start(
              TestHost.SHOP
                  + "reactions: [{kind: handler, id: it, sources: [shop], handler: again}]");
      rig.source.sql("INSERT INTO items VALUES (1)");
      rig.awaitUnready("keeps triggering itself", "public.items");
    }
  }

  @Test
  void anApplicationThatKeepsAReactionBusyIsNoLoop() throws SQLException {
    AtomicInteger latest = new AtomicInteger();
    ChangeHandler handler = change -> latest.set(change.row().getInt("n"));
    rig.source.sql("INSERT INTO items VALUES (1, 0)");
    rig.bean("watch", handler)
        .start(
            TestHost.SHOP
                + "reactions:\n- {kind: handler, id: h, sources: [shop], handler: watch}\n"
                + TestHost.recorder("sync", "sources: [shop]"));

    try (Connection connection = rig.source.connect();
        Statement statement = connection.createStatement()) {
      for (int n = 1; n <= 12_000; n++) {
        statement.execute("UPDATE items SET n = " + n);
      }
    }

    Eventually.holds(() -> assertThat(latest).hasValue(12_000));
    rig.target.awaitRows("SELECT max(n) FROM calls", "12000");
  }

  @Test
  void ignoreOwnWritesSparesOnlyThatReactionAndOnlyItsOwn() {
    rig.source.sql("INSERT INTO items VALUES (1, 0)");
    String config =
        procedure(BUMP + "'", "ignoreOwnWrites: true,")
            + TestHost.recorder("other", "sources: [shop]");
    rig.start(config).source.sql("UPDATE items SET n = 10");
    rig.awaitCalls("set|1|10", "set|1|11");

    rig.start(config).source.sql("UPDATE items SET n = 20");
    rig.awaitCalls("set|1|10", "set|1|11", "set|1|20", "set|1|21");
    rig.awaitConfirmed();
    assertThat(rig.source.value("SELECT n FROM items")).isEqualTo("21");

    assertThatThrownBy(
            () ->
                rig.launch(config.replace("ignoreOwnWrites", "atLeastOnce: true, ignoreOwnWrites")))
        .hasMessageContaining("commits with its checkpoint");
  }

  @Test
  void theWritesOfAnotherConfigsReactionWithTheSameIdAreNotItsOwn() {
    rig.start(
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("it", "sources: [shop], ignoreOwnWrites: true"));
    try (TestHost other = TestHost.withItems()) {
      String insert = "added: 'INSERT INTO items VALUES ({{param after.id}}, 0)'";
      other.start(
          procedure(insert, "ignoreOwnWrites: true,")
              .replace("shop", "billing")
              .replace("dsn: '${SOURCE}', ignore", "dsn: '" + rig.source.dsn() + "', ignore"));
      other.source.sql("INSERT INTO items VALUES (7, 7)");
      rig.awaitCalls("add|7|0");
    }
  }

  private static String procedure(String template, String keys) {
    return TestHost.SHOP
        + "reactions:\n- {kind: storedproc-postgres, id: it, sources: [shop], dsn: '${SOURCE}', %s defaultTemplate: {%s}}\n"
            .formatted(keys, template);
  }
}
