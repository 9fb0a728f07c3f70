package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The command backfill, and resync --reaction, which deletes what a backfill leaves alone. */
@Timeout(90)
class BackfillCommandTest {
  private static final String SOURCE =
      """
      sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', allTables: true}]
      queries: [{id: big, sources: [shop], query: 'MATCH (i:items) WHERE i.n > 1 RETURN i.id, i.n'}]
      reactions:
      """;
  private static final String RAW = SOURCE + TestHost.recorder("raw", "sources: [shop]");

  private final TestHost rig = TestHost.withItems();
  private InProcessCommands commands;

  @BeforeEach
  void fill() {
    rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2), (3, 3)");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void theChosenRowsOfTheChosenTablesAndQueriesAreSent() {
    rig.source.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, n int); INSERT INTO parts VALUES (9, 9)");
    rig.start(
        configure(
            SOURCE + TestHost.recorder("raw", "sources: [shop], queries: [big], backfill: false")));

    assertThat(backfill(0, "--table", "items", "--where", "n < 2 -- the first", "--wait"))
        .contains("of public.items for", "after 1 row ");
    rig.awaitCalls("add|1|1");
    backfill(0, "--table", "public.parts", "--wait");
    rig.awaitCalls("add|1|1", "add|9|9");
    backfill(0, "--table", "big", "--wait");
    rig.target.awaitRows("SELECT id FROM calls WHERE seq > 2 ORDER BY 1", "2", "3");
    backfill(0, "--wait");
    rig.target.awaitRows(
        "SELECT id, count(*) FROM calls GROUP BY 1 ORDER BY 1", "1|2", "2|3", "3|3", "9|2");
  }

  @Test
  void aTableThatIsFollowedButNotKeptIsNotOffered() {
    rig.source.sql("CREATE TABLE parts (id int PRIMARY KEY)");
    rig.start(
        configure(
            SOURCE
                + "- {kind: postgres-table, id: raw, sources: [shop], from: items, dsn: '${TARGET}'}"));

    assertThat(backfill(0, "--wait")).contains("public.items").doesNotContain("parts");
  }

  @Test
  @Tag("long")
  void aBackfillLeavesTheBacklogAndTheDeadLettersAndAResyncAsksBeforeItDeletesThem() {
    rig.target.sql("INSERT INTO refused VALUES (4)");
    rig.start(configure(SOURCE + TestHost.recorder("raw", "sources: [shop], retryAttempts: 0")));
    rig.source.sql("INSERT INTO items VALUES (4, 4)", "INSERT INTO items VALUES (5, 5)");
    rig.awaitCalls("add|5|5");
    commands.run(0, "", "pause", "raw");
    Eventually.holds(() -> assertThat(raw().state()).isEqualTo("paused"));
    rig.source.sql("INSERT INTO items VALUES (6, 6), (7, 7)");
    Eventually.holds(() -> assertThat(raw().backlogEvents()).isEqualTo(2));

    backfill(0, "--where", "id < 3");
    assertThat(commands.run(1, "n\n", "resync", "--reaction", "raw"))
        .contains("2 events in its backlog and 1 dead letters", "`pgreflex backfill raw`");
    commands.run(0, "", "resume", "raw");
    rig.target.awaitRows("SELECT id FROM calls ORDER BY 1", "1", "2", "5", "6", "7");
    assertThat(raw().deadLetters()).isEqualTo(1);

    assertThat(commands.run(0, "", "resync", "--reaction", "raw", "--yes")).contains("resynced");
    Eventually.holds(() -> assertThat(raw().deadLetters()).isZero());
  }

  @Test
  @Tag("long")
  void aPausedBackfillLetsChangesPassAndACancelledOneSendsNothing() {
    rig.start(configure(RAW)).stop();
    Eventually.holds(() -> assertThat(raw().state()).isEqualTo("no host"));
    assertThat(backfill(0)).contains("starts with the next one");
    assertThat(backfill(1)).contains("unfinished backfill of public.items", "--cancel");
    assertThat(backfill(0, "--cancel")).contains("is cancelled");
    assertThat(backfill(0, "--pause")).contains("has no unfinished backfill");
    backfill(0, "--where", "id = 2");
    assertThat(backfill(0, "--pause", "--table", "items")).contains("is paused");

    rig.start(RAW).source.sql("INSERT INTO items VALUES (4, 4)");
    rig.awaitCalls("add|4|4");
    assertThat(backfill(0, "--resume", "--wait")).contains("is resumed", "after 1 row ");
    rig.awaitCalls("add|4|4", "add|2|2");
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  void cancellingAnAutomaticBackfillAsksAndMarksTheReaction() {
    rig.target.sql("DROP PROCEDURE record");
    rig.launch(configure(SOURCE + TestHost.recorder("raw", "sources: [shop], backfill: true")));
    Eventually.holds(
        () -> assertThat(backfill(1, "--cancel")).contains("automatic backfill of public.items"));
    assertThat(rig.marked()).isEmpty();

    backfill(0, "--cancel", "--yes");
    assertThat(raw().missedChanges().cause()).contains("backfill of public.items was cancelled");
    rig.createProcedure().source.sql("INSERT INTO items VALUES (4, 4)");
    rig.target.awaitRows("SELECT count(*) FROM calls WHERE id = 4", "1");
    assertThat(rig.marked()).containsExactly("raw");
  }

  @Test
  void aConditionThatFailsOnARowEndsTheBackfillAndTheWaitButNotTheReaction() {
    rig.start(configure(RAW));

    assertThat(backfill(1, "--where", "1 / (n - 2) > 0", "--wait")).contains("division by zero");

    rig.source.sql("INSERT INTO items VALUES (4, 4)");
    rig.awaitCalls("add|4|4");
  }

  @Test
  void aRefusalNamesItsCauseAndAsksForNothing() {
    rig.source.sql(
        "CREATE TABLE log (line text); ALTER TABLE log REPLICA IDENTITY FULL",
        "CREATE SCHEMA old; CREATE TABLE old.log (id int PRIMARY KEY)");
    String config =
        configure(
            """
            sources:
            - {kind: postgres, id: shop, dsn: '${SOURCE}', allTables: true}
            - {kind: postgres-notify, id: alerts, dsn: '${SOURCE}', channels: [alerts]}
            queries: [{id: big, sources: [shop], query: 'MATCH (i:items) RETURN i.id'}]
            reactions:
            - {kind: log, id: raw, sources: [shop], queries: [big], backfill: false}
            - {kind: log, id: say, sources: [alerts]}
            - {kind: postgres-table, id: copy, dsn: '${TARGET}', sources: [shop], backfill: false}
            """);
    assertThat(backfill(1)).contains("has never run");
    rig.start(config).stop();

    assertThat(commands.run(2, "", "backfill", "say")).contains("no table and no query");
    assertThat(commands.run(2, "", "backfill", "copy", "--table=public.log", "--where=true"))
        .contains("public.log has no key");
    assertThat(backfill(2, "--table", "itmes")).contains("Did you mean items?");
    assertThat(backfill(2, "--table", "log")).contains("More than one", "old.log", "public.log");
    assertThat(backfill(2, "--where", "true")).contains("result of the query big");
    assertThat(backfill(2, "--table=items", "--table=old.log", "--where", "n = 1"))
        .contains("not accepted for old.log");
    assertThat(backfill(2, "--pause", "--cancel")).contains("only one of");
    for (String where :
        List.of(
            "",
            "n",
            "true, true",
            "true) UNION (SELECT",
            "true); SELECT (1",
            "n = $1",
            "count(*) > 0",
            "true\0")) {
      assertThat(backfill(2, "--table", "items", "--where", where)).contains("not accepted");
    }
    assertThat(new Admin(rig.config()).backfills("raw", List.of()).progress()).isEmpty();
  }

  @Test
  void aTableThatTheRoleCannotReadIsRefused() {
    String role = "reader_" + rig.source.name();
    rig.source.sql("CREATE ROLE " + role + " LOGIN REPLICATION PASSWORD 'secret'");
    String config =
        TestHost.SHOP
            + "state: {dsn: '${TARGET}'}\nreactions: [{kind: log, id: raw, sources: [shop]}]";
    rig.start(config).stop();
    configure(config.replace("tables:", "user: " + role + ", password: secret, tables:"));
    assertThat(backfill(1)).contains("GRANT SELECT");
  }

  private String configure(String yaml) {
    String filled =
        yaml.replace("${SOURCE}", rig.source.dsn()).replace("${TARGET}", rig.target.dsn());
    commands = new InProcessCommands(HostProcess.folderWith(filled).resolve("pgreflex.yaml"));
    return yaml;
  }

  private String backfill(int exitCode, String... options) {
    Stream<String> call = Stream.concat(Stream.of("backfill", "raw"), Stream.of(options));
    return commands.run(exitCode, "", call.toArray(String[]::new));
  }

  private StatusRow raw() {
    List<StatusRow> rows = new Admin(rig.config()).status();
    return rows.stream().filter(row -> row.id().equals("raw")).findAny().orElseThrow();
  }
}
