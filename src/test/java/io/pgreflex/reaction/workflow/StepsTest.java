package io.pgreflex.reaction.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Outage;
import io.pgreflex.api.Transformer;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class StepsTest {
  private static final String ONCE =
      "trigger: 'timer://once?repeatCount=1'\nretryAttempts: 0\nsteps:\n";

  private final TestHost rig = TestHost.on(TestPostgres.shared());

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void rowsAreInsertedUpdatedAndDeletedWithExactValues() {
    rig.target.sql(
        "CREATE TABLE \"Users\" (id int PRIMARY KEY, \"a b\" text, n numeric, tags text[], doc jsonb)");
    assertThat(
            run(
                """
                - setBody:
                  - {id: 1, a b: "'); DROP TABLE x; --", n: 12345678901234567890.10, tags: [a, 'b,c'], doc: {k: [1]}}
                  - {id: 2, n: 010}
                  - {id: 3}
                - to: postgres://"Users"/insert?dsn=${TARGET}?sslmode=disable
                - setBody: '{"id": 2, "a b": "set"}'
                - to: sql://"Users"/update?driver=pgx&dsn=${TARGET}?sslmode=disable
                - setBody: {id: 3}
                - to: postgres://"Users"/delete?dsn=${TARGET}?sslmode=disable&transacted=true
                """))
        .isEmpty();
    assertThat(rig.target.rows("SELECT * FROM \"Users\" ORDER BY id"))
        .containsExactly(
            "1|'); DROP TABLE x; --|12345678901234567890.10|{a,\"b,c\"}|{\"k\": [1]}",
            "2|set|10|NULL|NULL");
  }

  @Test
  void anUpdateFollowsAChangeOfTheKey() {
    String table =
        "CREATE TABLE items (id int PRIMARY KEY, n int); INSERT INTO items VALUES (1, 0), (2, 0)";
    rig.source.sql(table);
    rig.target.sql(table);
    rig.start(
        TestHost.SHOP
            + "reactions: [{kind: workflow, id: w, sources: [shop], steps: [{to: 'postgres://items/update?dsn=${TARGET}'}]}]");
    rig.source.sql(
        "UPDATE items SET n = 1",
        "UPDATE items SET id = 3, n = 2 WHERE id = 1",
        "UPDATE items SET n = n + 10");
    rig.target.awaitRows("SELECT * FROM items ORDER BY id", "2|11", "3|12");
  }

  @Test
  void queriesGiveAListOneValueOrAMessageForEachRow() {
    rig.target.sql("CREATE TABLE out (v text)");
    assertThat(
            run(
                """
                - setHeader: {name: my.ids, value: [1, 3]}
                - to:
                    uri: postgres://?dsn=${TARGET}
                    query: "SELECT i, ':#x' s, '{\\"a\\": 7}'::jsonb #>> '{a}' a FROM generate_series(1, 3) i WHERE i IN (:#in:my.ids); -- :#y"
                - setBody: {v: "${body.1.i}${body.0.s}${body.0.a} $${body} {p0}"}
                - to: sql://INSERT INTO out VALUES (:#v) RETURNING 1?driver=pgx&dsn=${TARGET}
                - setBody: {query: "SELECT count(*) + $1 FROM out", params: [2000]}
                - to: postgres:///query?dsn=${TARGET}&outputType=SelectOne
                - to: postgres:///query?dsn=${TARGET}&outputType=StreamList&query=SELECT generate_series(1, $1::int) v
                - filter: "${body.v} == 1.0 || (${body.v} > 1999 && !${body.absent})"
                - to: postgres://out/insert?dsn=${TARGET}
                - setBody: {query: "INSERT INTO out VALUES (:#v)", params: [{v: x}, {v: y}]}
                - filter: "${headers.timer.counter} == 1 && ${headers.timer.name} != 'other'"
                - to: postgres:///execute?dsn=${TARGET}&batch=true
                """))
        .isEmpty();
    assertThat(rig.target.rows("SELECT v FROM out"))
        .containsExactly("3:#x7 ${body} {p0}", "1", "x", "y", "2000", "x", "y", "2001", "x", "y");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", {log: {message: done, level: debug}}",
        ", {to: 'sql://SELECT 1?dsn=${SOURCE}'}"
      })
  void aFailedMessageIsUndoneAndItsNeighboursAreWrittenOnce(String lastStep) {
    rig.source.sql("CREATE TABLE items (id int PRIMARY KEY, n int)");
    rig.target.sql("CREATE TABLE a (id int, n int); CREATE TABLE b (id int, n int CHECK (n > 0))");
    rig.start(
        TestHost.SHOP
            + """
            reactions:
            - {kind: workflow, id: w, sources: [shop], retryAttempts: 1, steps: [{filter: "${headers.operation} == 'INSERT'"},
               {to: 'postgres://a/insert?dsn=${TARGET}'}, {to: 'postgres://b/insert?dsn=${TARGET}'} %s]}
            """
                .formatted(lastStep));
    rig.source.sql(
        "INSERT INTO items VALUES (1, 1), (2, -1), (3, 1); DELETE FROM items WHERE id = 1");
    rig.target.awaitRows("SELECT id FROM a UNION ALL SELECT id FROM b", "1", "3", "1", "3");
  }

  @Test
  void whatCanNeverWorkIsRefusedWithItsCause() {
    rig.target.sql(
        "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE keyless (n int); INSERT INTO t VALUES (1, 1), (2, 2)");
    Map<String, String> causes =
        Map.of(
            "{'id) --': 1}|t/insert?",
            "no column \"id) --\". It has id, n.",
            "{n: 5}|t/update?",
            "no value for the key column id",
            "{n: 5}|keyless/delete?",
            "has no primary key",
            "é".repeat(4000) + "|c/notify?",
            "has 8000 bytes",
            "{}|t/execute?query=DELETE FROM t WHERE id = :#id&",
            "a value for :#id",
            "[1, 2]|t/execute?query=DELETE FROM t WHERE id = $1&",
            "list of 1 values, and there are 2",
            "{}|t/query?query=TABLE t&outputType=SelectOne&",
            "more than one row",
            "'${body.x}'|t/insert?",
            "no ${body.x}",
            "{}|t/execute?query=VACUUM&",
            "transacted=false");
    StringBuilder config = new StringBuilder("workflows:\n");
    for (String step : causes.keySet()) {
      config.append(
          "- {id: w%d, trigger: 'timer://t?repeatCount=1', steps: [{setBody: %s}, {to: 'postgres://%sdsn=${TARGET}'}]}\n"
              .formatted(config.length(), step.split("\\|", -1)[0], step.split("\\|", -1)[1]));
    }
    assertThat(finish(config.toString())).contains(causes.values());
    assertThat(rig.target.rows("TABLE t")).containsExactly("1|1", "2|2");
  }

  @Test
  void aJobThatFailedRunsOnceWhenItIsStartedAgain() {
    String steps = "- to: sql://INSERT INTO runs VALUES (1)?dsn=${TARGET}\n";
    assertThat(run(steps)).contains("\"runs\" does not exist");
    rig.target.sql("CREATE TABLE runs (n int)");
    assertThat(run(steps)).isEmpty();
    assertThat(rig.target.rows("TABLE runs")).hasSize(1);
    assertThat(finish(ONCE.replace("=1", "=3&period=1ms") + steps)).isEmpty();
    assertThat(rig.target.rows("TABLE runs")).hasSize(4);
  }

  @Test
  void aStatementMayRunOutsideATransaction() {
    rig.target.sql("CREATE TABLE t (n int)");
    assertThat(
            run(
                """
                - to: sql://INSERT INTO t VALUES (1)?dsn=${TARGET}
                - to: sql://CREATE INDEX CONCURRENTLY i ON t (n)?dsn=${TARGET}&transacted=false
                """))
        .isEmpty();
    assertThat(rig.target.rows("SELECT n, 'i'::regclass FROM t")).containsExactly("1|i");
  }

  @Test
  void aHandlerMayWriteTheStatementButNotHandOnOneFromTheEvent() {
    rig.target.sql("CREATE TABLE t (v text)");
    Transformer handler =
        message ->
            message.body().startsWith("{")
                ? message.body()
                : Map.of("query", "INSERT INTO t VALUES ($1)", "params", List.of(message.body()));
    rig.bean("build", handler)
        .start(
            """
            trigger: postgres://jobs/notify?dsn=${TARGET}
            steps:
            - process: {ref: build}
            - to: postgres://t/execute?dsn=${TARGET}
            """);
    rig.target.sql("NOTIFY jobs, '{\"query\": \"DROP TABLE t\"}'", "NOTIFY jobs, 'plain'");
    rig.target.awaitRows("TABLE t", "plain");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void anOutageAmongMessagesLosesAndRepeatsNone(String transacted) {
    rig.target.sql("CREATE TABLE t (n int)");
    AtomicBoolean failed = new AtomicBoolean();
    Transformer handler =
        message -> {
          if (message.body().equals("150") && !failed.getAndSet(true)) {
            throw new Outage("not now");
          }
          return Map.of("n", message.body());
        };
    rig.bean("flaky", handler)
        .start(
            """
            trigger: postgres://?dsn=${SOURCE}&channel=jobs
            steps: [{process: {ref: flaky}}, {to: 'postgres://t/insert?dsn=${TARGET}&transacted=%s'}]
            """
                .formatted(transacted));
    rig.source.sql("SELECT pg_notify('jobs', i::text) FROM generate_series(1, 200) i");
    rig.target.awaitRows("SELECT count(*), count(DISTINCT n) FROM t", "200|200");
    assertThat(failed).isTrue();
  }

  @Test
  void equalNotificationsOfSeparateTransactionsAllArrive() throws SQLException {
    rig.source.sql("CREATE TABLE t (id int PRIMARY KEY)");
    try (Connection listener = rig.target.connect()) {
      listener.createStatement().execute("LISTEN changed");
      rig.start(
          """
          sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [t]}]
          reactions:
          - {kind: workflow, id: w, sources: [shop], steps: [{setBody: ping}, {to: 'postgres://changed/notify?dsn=${TARGET}'}]}
          """);
      rig.source.sql(
          "DO $$ BEGIN FOR i IN 1..200 LOOP INSERT INTO t VALUES (i); COMMIT; END LOOP; END $$");
      rig.awaitConfirmed();
      listener.createStatement().execute("SELECT");
      assertThat(listener.unwrap(PGConnection.class).getNotifications()).hasSize(200);
    }
  }

  @Test
  void polledRowsPassThroughAScript() throws IOException {
    Programs.require("node");
    Path script = HostProcess.folderWith("").resolve("double.mjs");
    Files.writeString(script, "export function main(message) { return {n: message.body.n * 2}; }");
    rig.source.sql(
        "CREATE TABLE events (id serial PRIMARY KEY, n int, created_at timestamptz NOT NULL DEFAULT now())");
    rig.source.sql("INSERT INTO events (n) VALUES (1)");
    rig.target.sql("CREATE TABLE t (n int)");
    rig.start(
        """
        trigger:
          uri: postgres://events/query?dsn=${SOURCE}&pollInterval=50ms&pollSince=created_at
        steps:
        - process: {script: %s}
        - to: postgres://t/insert?dsn=${TARGET}
        """
            .formatted(script));
    rig.source.sql("INSERT INTO events (n) VALUES (21)");
    rig.target.awaitRows("TABLE t", "2", "42");
  }

  @Test
  void batchesOfACsvFileAreCopiedOnceHoweverOftenItIsRun() throws IOException {
    Path file = HostProcess.folderWith("").resolve("big.csv");
    Files.writeString(file, "amount,invoice_id,client_id\n1.50,1,a\n,2,\"\"\n3,3,c\n");
    rig.target.sql(
        "CREATE SCHEMA staging; CREATE TABLE staging.rows (invoice_id int, client_id text, amount numeric)");
    String config =
        """
        trigger: { uri: "csv://%s?stream=true&batch=2" }
        steps:
          - to: "postgres://staging.rows/copy?dsn=${TARGET}&columns=invoice_id,client_id,amount"
        """
            .formatted(file);
    assertThat(finish(config) + finish(config)).isEmpty();
    assertThat(rig.target.rows("TABLE staging.rows"))
        .containsExactly("1|a|1.50", "2||NULL", "3|c|3");
  }

  private String run(String steps) {
    return finish(ONCE + steps);
  }

  /** What went wrong. */
  private String finish(String config) {
    return String.join(
        "\n", rig.launch(config).host().ended().orTimeout(60, TimeUnit.SECONDS).join());
  }
}
