package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWebhook;
import io.pgreflex.testkit.Unchecked;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of follower is filled under writes, kills and a commit that is not yet visible. */
class BackfillHistoryIT {
  private static final String CONFIG =
      """
      sources:
      - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [things, owners, tags], maxReadRowsPerSecond: 800}
      queries:
      - id: joined
        sources: [shop]
        joins: [{id: OF, keys: [{label: things, property: owner}, {label: owners, property: id}]}]
        query: 'MATCH (t:things)-[:OF]->(o:owners) RETURN t.region, t.id, t.version, size(t.large) AS size, o.name'
      - {id: counts, sources: [shop], query: 'MATCH (t:tags) RETURN t.n, count(*) AS copies'}
      reactions:
      - {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', concurrency: 2}
      - {kind: postgres-table, id: kept, queries: [counts], dsn: '${TARGET}'}
      - {kind: http, id: webhook, sources: [shop], backfill: true, baseUrl: '${WEBHOOK}', batchSize: 50}
      - {kind: storedproc-postgres, id: follower, queries: [joined], dsn: '${TARGET}', defaultTemplate: {
          added: 'CALL move(NULL, {{param after}})', updated: 'CALL move({{param before}}, {{param after}})',
          deleted: 'CALL move({{param before}}, NULL)'}}
      """
          + procedure("single", 1)
          + procedure("threefold", 3);
  private static final String THINGS = "SELECT region || id, version, length(large) FROM things";

  private final ObjectMapper json = new ObjectMapper();
  private final TestPostgres server = TestPostgres.own();
  private final TestHost rig =
      new TestHost(server.newDatabase(), TestPostgres.shared().newDatabase());
  private final TestWebhook webhook = new TestWebhook();
  private HostProcess host;

  private static String procedure(String id, int concurrency) {
    return """
        - {kind: storedproc-postgres, id: %1$s, sources: [shop], backfill: true, concurrency: %2$s, dsn: '${TARGET}', routes: {
            shop.things: {
              added: "CALL record('%1$s', NULL, {{param after}})",
              updated: "CALL record('%1$s', {{param before}}, {{param after}})",
              deleted: "CALL record('%1$s', {{param before}}, NULL)"},
            shop.tags: {added: "CALL tag('%1$s', {{param after.n}}, 1)", deleted: "CALL tag('%1$s', {{param before.n}}, -1)"}}}
        """
        .formatted(id, concurrency);
  }

  @AfterEach
  void close() {
    Optional.ofNullable(host).ifPresent(HostProcess::close);
    webhook.close();
    rig.target.close();
    server.close();
  }

  @Test
  @Tag("long")
  void eachRowComesOnceAndThenOnlyItsLaterChanges() throws Exception {
    run(Long.getLong("backfill.seed", 1), 2);
  }

  @ParameterizedTest
  @ValueSource(longs = {2, 3, 4, 5})
  @Tag("long")
  void alsoWithMoreKills(long seed) throws Exception {
    run(seed, 6);
  }

  private void run(long seed, int kills) throws Exception {
    Random random = new Random(seed);
    createTarget();
    rig.source.sql("ALTER DATABASE " + rig.source.name() + " SET synchronous_commit = local");
    server.reload("SET synchronous_standby_names = 'nobody'");
    try (ChangingRows rows = new ChangingRows(rig.source)) {
      rows.start(seed);
      host = start();
      awaitProgress(1);
      // It passes one host's stream, and is still invisible to the next host's reads.
      try (AutoCloseable held = rows.holdBackCommit()) {
        awaitStatus("is not visible yet");
        host.kill();
        rig.source.sql("DELETE FROM pgreflex.status");
        host = start();
        awaitStatus("is not visible yet");
      }
      for (int i = 1; i < kills; i++) {
        awaitProgress(1 + random.nextInt(500));
        host.kill();
        host = start();
      }
      host.awaitOutput("Reaction single is running");
    }
    rig.source.awaitRows(
        "SELECT id, state, detail, last_error FROM pgreflex.status WHERE state <> 'running'");
    rig.source.awaitRows("SELECT DISTINCT state, failure FROM pgreflex.backfills", "DONE|NULL");
    Eventually.holds(this::checkAll);
    assertThat(
            rig.source.rows(
                "SELECT cause FROM pgreflex.missed_changes UNION SELECT reason FROM pgreflex.dead_letters"))
        .as(host.output())
        .isEmpty();
  }

  private void createTarget() {
    rig.target.sql(
        """
        CREATE TABLE calls (seq serial, reaction text, before jsonb, after jsonb);
        CREATE PROCEDURE record(text, jsonb, jsonb) LANGUAGE sql AS 'INSERT INTO calls VALUES (DEFAULT, $1, $2, $3)';
        CREATE TABLE tagged (reaction text, n int, copies int);
        CREATE PROCEDURE tag(text, int, int) LANGUAGE sql AS 'INSERT INTO tagged VALUES ($1, $2, $3)';
        CREATE TABLE result (key text PRIMARY KEY, whole jsonb);
        -- It fails unless each change goes on from the one before.
        CREATE PROCEDURE move(before jsonb, after jsonb) LANGUAGE plpgsql AS $$ BEGIN
          DELETE FROM result WHERE key = concat(before ->> 'region', before ->> 'id') AND whole = before;
          IF before IS NOT NULL AND NOT found THEN RAISE 'it lacks %', before; END IF;
          INSERT INTO result SELECT concat(after ->> 'region', after ->> 'id'), after WHERE after IS NOT NULL;
        END $$;
        """);
  }

  private HostProcess start() {
    return HostProcess.run(
        CONFIG,
        Map.of("SOURCE", rig.source.dsn(), "TARGET", rig.target.dsn(), "WEBHOOK", webhook.url()));
  }

  private void awaitStatus(String text) {
    Eventually.holds(
        () ->
            assertThat(rig.source.rows("SELECT detail FROM pgreflex.status").toString())
                .contains(text));
  }

  private void awaitProgress(int calls) {
    String count = "SELECT count(*) FROM calls";
    long goal = Long.parseLong(rig.target.value(count)) + calls;
    Eventually.holds(
        () ->
            assertThat(Long.parseLong(rig.target.value(count)))
                .as(host.output())
                .isGreaterThanOrEqualTo(goal));
  }

  private void checkAll() {
    assertSame("SELECT region, id, owner, version, md5(large) FROM things");
    assertSame("TABLE owners");
    assertSame("TABLE tags");
    String counts = "SELECT n, count(*) FROM tags GROUP BY 1";
    assertSame("SELECT n, copies FROM counts", counts);
    assertSame(
        "SELECT key, whole ->> 'version', whole ->> 'size', whole ->> 'name' FROM result",
        "SELECT region || t.id, version, length(large), name FROM things t JOIN owners o ON o.id = owner");
    for (String id : List.of("single", "threefold")) {
      assertSame(
          "SELECT n, sum(copies) FROM tagged WHERE reaction = '"
              + id
              + "' GROUP BY 1 HAVING sum(copies) <> 0",
          counts);
      String calls =
          "SELECT json_build_object('before', before, 'after', after) FROM calls WHERE reaction = '%s' ORDER BY seq";
      checkHistory(id, rig.target.rows(calls.formatted(id)).stream().map(this::parse).toList());
    }
    checkHistory("webhook", firstOfEachId());
  }

  /** The webhook's events of things, less the repeats, which must be the same in all else too. */
  private List<JsonNode> firstOfEachId() {
    Map<String, JsonNode> events = new LinkedHashMap<>();
    for (String body : webhook.bodies()) {
      for (JsonNode event : parse(body)) {
        JsonNode first = events.putIfAbsent(event.get("id").asText(), event);
        assertThat(first == null || first.equals(event)).as("%s repeats %s", event, first).isTrue();
      }
    }
    return events.values().stream()
        .filter(event -> event.get("table").asText().equals("things"))
        .toList();
  }

  private void checkHistory(String follower, List<JsonNode> events) {
    Set<Long> ended =
        rig.source.rows("TABLE ended").stream().map(Long::valueOf).collect(Collectors.toSet());
    KeyHistories histories = new KeyHistories(ended);
    for (JsonNode event : events) {
      JsonNode after = event.path("after");
      Integer size = after.has("large") ? after.get("large").asText().length() : null;
      histories.apply(
          new KeyHistories.Step(
              keyOf(event.path("before")),
              keyOf(after),
              after.path("version").asLong(),
              after.path("previous").asLong(),
              size));
    }
    assertEqual(follower, histories.rows(), rig.source.rows(THINGS));
  }

  private static String keyOf(JsonNode row) {
    return row.has("id") ? row.get("region").asText() + row.get("id").asText() : null;
  }

  private void assertSame(String query) {
    assertSame(query, query);
  }

  private void assertSame(String ofTarget, String ofSource) {
    assertEqual(ofTarget, rig.target.rows(ofTarget), rig.source.rows(ofSource));
  }

  private static void assertEqual(String what, List<String> actual, List<String> expected) {
    List<String> extra = new ArrayList<>(actual);
    List<String> missing = expected.stream().filter(row -> !extra.remove(row)).toList();
    assertThat(extra.isEmpty() && missing.isEmpty())
        .as("%s has %s, and lacks %s", what, extra, missing)
        .isTrue();
  }

  private JsonNode parse(String text) {
    return Unchecked.get(() -> json.readTree(text));
  }
}
