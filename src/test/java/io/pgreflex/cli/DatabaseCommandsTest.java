package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.store.StateStore;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands doctor, slot, publication, forget and teardown. */
class DatabaseCommandsTest {
  private static final String SLOTS =
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";
  private static final String OBJECTS =
      """
      SELECT pubname FROM pg_publication UNION ALL SELECT evtname FROM pg_event_trigger
      UNION ALL SELECT nspname FROM pg_namespace WHERE nspname = 'pgreflex' ORDER BY 1""";

  private final TestDatabase db =
      TestPostgres.shared().newDatabase().sql("CREATE TABLE t (id int PRIMARY KEY)");
  private final String ownSlot = "pgreflex_" + db.name() + "_shop";
  @TempDir private Path folder;

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void doctorNamesEachFaultWithItsFixAndChangesNothing() throws IOException {
    db.sql("CREATE TABLE keyless (id int); CREATE TABLE heir () INHERITS (t)");
    configure("tables: [t, keyless, absent]");
    assertThat(run(1, "", "doctor"))
        .contains("ERROR    source shop: There is no table public.absent")
        .contains(
            "WARNING",
            "ALTER TABLE public.keyless REPLICA IDENTITY FULL;",
            "max_slot_wal_keep_size")
        .contains("public.heir inherits from public.t", "OK       reaction say");

    configure("tables: [t]");
    assertThat(json("doctor").get(0).path("level").asText()).isEqualTo("OK");
    assertThat(db.rows(OBJECTS)).isEmpty();
    assertThat(db.rows(SLOTS)).isEmpty();
  }

  @Test
  void doctorFindsWhatAStartWouldRefuseInQueriesAndReactions() throws IOException {
    db.sql("CREATE TABLE orders (id int PRIMARY KEY, total numeric)");
    String config =
        """
        sources: [{ kind: postgres, id: shop, dsn: "%s", tables: [orders] }]
        queries: [{ id: big, sources: [shop], query: "MATCH (o:orders) RETURN o.totl" }]
        reactions:
          - { kind: log, id: say, sources: [shop], defaultTemplate: { deleted: "{{before.total}}" } }
        """
            .formatted(db.dsn());
    Files.writeString(config(), config);
    assertThat(run(1, "", "doctor"))
        .containsPattern("ERROR +query big: .*no column totl")
        .containsPattern("ERROR +reaction say: .*before.total")
        .contains("Errors: 2.");

    Files.writeString(config(), config.replace("[orders]", "[order]"));
    assertThat(run(1, "", "doctor"))
        .containsOnlyOnce("Did you mean orders?")
        .contains("WARNING  query big", "Errors: 1.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void doctorsFixesLetAStrangerReadAndLeaveTheApplicationItsTables(boolean bySuperuser)
      throws IOException {
    String app = "app_" + db.name();
    String reader = "reader_" + db.name();
    db.sql(
        "CREATE ROLE %s; ALTER TABLE t OWNER TO %1$s".formatted(app),
        "CREATE ROLE %s LOGIN PASSWORD 'secret'".formatted(reader));
    if (bySuperuser) {
      configure("tables: [t]");
      run(0, "", "publication", "create");
    }
    configure("tables: [t], password: secret, user: " + reader);

    Matcher fix = Pattern.compile("Run: (.*;)").matcher(run(1, "", "doctor"));
    fix.results().forEach(statement -> db.sql(statement.group(1)));
    run(0, "", "doctor");
    try (Host host = Host.start(HostConfig.load(config(), Map.of(), name -> name))) {
      Eventually.holds(() -> assertThat(host.unready()).isEmpty());
    }
    db.sql("SET ROLE " + app, "INSERT INTO t VALUES (1)");
    if (bySuperuser) {
      Eventually.holds(
          () -> assertThat(run(1, "", "teardown", "--yes")).contains("As its owner, run: DROP"));
    }
  }

  @Test
  void doctorFindsATableThatCannotBeCreated() throws IOException {
    String role = "writer_" + db.name();
    db.sql(
        "CREATE ROLE %s LOGIN PASSWORD 'secret'".formatted(role),
        "CREATE SCHEMA pgreflex AUTHORIZATION " + role);
    Files.writeString(
        config(),
        """
        sources: [{ kind: postgres, id: shop, dsn: "%s", tables: [t] }]
        reactions:
          - { kind: postgres-table, id: copy, sources: [shop], schema: kept,
              dsn: "%1$s", user: %s, password: secret }
        """
            .formatted(db.dsn(), role));
    String fix = "CREATE SCHEMA kept AUTHORIZATION " + role;
    assertThat(run(1, "", "doctor")).contains("may not create kept.t", fix);
    db.sql(fix);
    run(0, "", "doctor");
  }

  @Test
  void doctorSaysOnceThatItCannotConnect() throws IOException {
    configure("tables: [t], user: nobody, password: hush-hush");
    assertThat(run(1, "", "doctor"))
        .containsOnlyOnce("password authentication failed")
        .doesNotContain("hush");
  }

  @Test
  void slotsAndPublicationsAreCreatedListedAndDropped() throws IOException {
    configure("tables: [t], operations: [insert, delete]");
    run(0, "", "slot", "create");
    assertThat(run(1, "", "slot", "create")).contains("already exists");
    assertThat(run(2, "", "slot", "create", "Bad-Name")).contains("lower-case");
    run(0, "", "publication", "create", "Mine");

    JsonNode slot =
        json("slot", "list")
            .valueStream()
            .filter(s -> s.path("name").asText().equals(ownSlot))
            .findFirst()
            .orElseThrow();
    assertThat(slot.path("source").asText()).isEqualTo("shop");
    assertThat(slot.path("retainedBytes").asLong()).isPositive();
    assertThat(run(0, "", "publication", "list"))
        .containsPattern("Mine +- +insert, delete +public.t")
        .containsPattern("pgreflex_shop +shop");

    run(1, "no\n", "slot", "drop", ownSlot);
    assertThat(db.rows(SLOTS)).containsExactly(ownSlot);
    run(0, "y\n", "slot", "drop", ownSlot);
    run(0, "", "publication", "drop", "Mine", "--yes");
    assertThat(db.rows(SLOTS)).isEmpty();
    assertThat(run(2, "", "publication", "drop", "Mine")).contains("There is no publication Mine");
    assertThat(run(2, "", "slot", "list", "--source", "other")).contains("It has: shop");
  }

  @Test
  void aPlainPublicationThatWouldFailWritesIsRefused() throws IOException {
    db.sql("CREATE TABLE keyless (id int)");
    configure("allTables: true");
    assertThat(run(2, "", "publication", "create", "mine"))
        .contains("public.keyless has no replica identity");
    assertThat(db.rows(OBJECTS)).isEmpty();
  }

  @Test
  void teardownAsksAndWaitsForTheHostAndThenLeavesNothing() throws IOException {
    configure("allTables: true, slotName: named_" + db.name());
    try (StateStore host = start()) {
      assertThat(host.lease().tryAcquire()).isTrue();
      assertThat(run(1, "", "teardown", "--yes")).contains("A host is running the source shop");
    }
    db.awaitRows(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'pgreflex%'");
    assertThat(run(1, "", "teardown"))
        .contains("the slot named_", "the event trigger", "Nothing was removed");
    assertThat(db.rows(OBJECTS)).hasSize(5);

    db.sql("DROP PUBLICATION pgreflex_shop_inserts");
    assertThat(run(1, "", "doctor")).contains("pgreflex resync --source shop");
    run(0, "yes\n", "teardown");
    assertThat(db.rows(OBJECTS)).isEmpty();
    assertThat(db.rows(SLOTS)).isEmpty();
    run(0, "", "teardown", "--yes");
  }

  @Test
  void teardownLeavesWhatItDidNotMake() throws IOException {
    String slot = "theirs_" + db.name();
    db.sql(
        "CREATE PUBLICATION theirs FOR TABLE t",
        "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    configure("publicationName: theirs, slotName: " + slot);
    start().close();

    run(0, "", "teardown", "--yes");
    assertThat(db.rows(OBJECTS)).containsExactly("theirs");
    assertThat(db.rows(SLOTS)).containsExactly(slot);
  }

  @Test
  void teardownAlsoRemovesWhatAQueryOverTwoSourcesMade() throws IOException {
    db.sql("CREATE TABLE u (id int PRIMARY KEY)");
    Files.writeString(
        config(),
        """
        sources:
          - { kind: postgres, id: a, dsn: "%1$s", tables: [t] }
          - { kind: postgres, id: b, dsn: "%1$s", tables: [u] }
        queries:
          - id: both
            sources: [{ sourceId: a }, { sourceId: b }]
            query: MATCH (t:t), (u:u) WHERE t.id = u.id RETURN t.id
        reactions: [{ kind: postgres-table, id: copy, queries: [both], dsn: "%1$s", table: public.copy }]
        """
            .formatted(db.dsn()));
    db.sql("INSERT INTO t VALUES (1); INSERT INTO u VALUES (1)");
    try (Host host = Host.start(HostConfig.load(config(), Map.of(), name -> name))) {
      db.awaitRows("SELECT id FROM copy", "1");
      Eventually.holds(() -> assertThat(host.unready()).isEmpty());
      run(0, "", "doctor");
    }
    assertThat(run(2, "", "slot", "list")).contains("--source: a, b");
    assertThat(json("slot", "list", "--source", "a").findValuesAsText("source"))
        .filteredOn("b"::equals)
        .hasSize(1);

    Eventually.holds(() -> run(0, "", "teardown", "--yes"));
    assertThat(db.rows(SLOTS)).isEmpty();
    assertThat(db.rows(OBJECTS)).isEmpty();
  }

  /** Does what a host does at its first start. */
  private StateStore start() {
    StateStore store = StateStore.open(db.settings(), "shop");
    store.source().takeOver();
    HostConfig hostConfig = HostConfig.load(config(), Map.of(), name -> name);
    try (Capture capture = hostConfig.sources().get(0).source().open(null, false)) {
      store.source().save(capture.start());
    }
    return store;
  }

  private void configure(String keys) throws IOException {
    Files.writeString(
        config(),
        """
        sources: [{ kind: postgres, id: shop, dsn: "%s", %s }]
        reactions: [{ kind: log, id: say, sources: [shop] }]
        """
            .formatted(db.dsn(), keys));
  }

  @Test
  void forgetSaysWhatIsLostAndAsks() throws IOException {
    configure("tables: [t]");
    try (Host host = Host.start(HostConfig.load(config(), Map.of(), name -> name))) {
      Eventually.holds(() -> assertThat(host.unready()).isEmpty());
    }
    assertThat(run(2, "", "forget", "say")).contains("say is in the config");

    Files.writeString(config(), Files.readString(config()).replace("say", "tell"));
    assertThat(run(0, "", "status")).containsPattern("reaction +say +orphaned");
    assertThat(run(1, "n\n", "forget", "say"))
        .contains("the checkpoint of the reaction say on shop", "Nothing was removed");
    assertThat(run(0, "y\n", "forget", "say")).contains("Removed the checkpoint");
    assertThat(run(0, "", "status")).doesNotContain("orphaned");
  }

  private Path config() {
    return folder.resolve("pgreflex.yaml");
  }

  private JsonNode json(String... arguments) throws IOException {
    return new ObjectMapper()
        .readTree(
            run(
                0,
                "",
                Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new)));
  }

  private String run(int exitCode, String typed, String... arguments) {
    return new InProcessCommands(config()).run(exitCode, typed, arguments);
  }
}
