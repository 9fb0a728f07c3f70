package io.pgreflex.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Mixes random DDL with writes, stops and kills, and compares all that is kept with SQL. */
class RandomMigrationIT {
  private static final String CONFIG =
      """
    sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [items, parts, tags]}]
    queries:
    - {id: sums, sources: [shop], query: 'MATCH (i:items) RETURN i.grp, count(i.v) AS n, max(i.v) AS top'}
    - {id: high, sources: [shop], query: 'MATCH (i:items) WHERE i.v > 50 RETURN i.size, i.v'}
    - {id: counts, sources: [shop], query: 'MATCH (t:tags) RETURN t.v, count(*) AS n'}
    - id: joined
      sources: [shop]
      joins: [{id: OF, keys: [{label: parts, property: grp}, {label: items, property: grp}]}]
      query: 'MATCH (p:parts)-[:OF]->(i:items) RETURN p.v AS part, i.v AS item'
    reactions:
    - {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}
    - {kind: postgres-table, id: results, queries: [sums, high, counts, joined], dsn: '${TARGET}'}
    """;
  private static final Map<String, String> RESULTS =
      Map.of(
          "SELECT grp, n, top FROM sums", "SELECT grp, count(v), max(v) FROM items GROUP BY 1",
          "SELECT size, v FROM high", "SELECT size, v FROM items WHERE v > 50",
          "SELECT v, n FROM counts", "SELECT v, count(*) FROM tags GROUP BY 1",
          "SELECT part, item FROM joined", "SELECT p.v, i.v FROM parts p JOIN items i USING (grp)");

  private TestHost rig;
  private HostProcess host;

  @AfterEach
  void close() {
    Optional.ofNullable(host).ifPresent(HostProcess::close);
    Optional.ofNullable(rig).ifPresent(TestHost::close);
  }

  @Test
  void allThatIsKeptEqualsSqlAfterEachRound() {
    run(TestPostgres.shared(), Long.getLong("migration.seed", 0), 2, RandomMigrations.kinds() / 2);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("long")
  void alsoInManySmallRoundsAndOnTheOldestServer(TestPostgres server, long seed) {
    run(server, seed, RandomMigrations.kinds() / 2, 2);
  }

  static Stream<Arguments> seeds() {
    long first = Long.getLong("migration.seed", 1);
    return TestPostgres.versions()
        .flatMap(
            server ->
                LongStream.range(first, first + 2).mapToObj(seed -> Arguments.of(server, seed)));
  }

  private void run(TestPostgres server, long seed, int rounds, int perRound) {
    Random random = new Random(seed);
    rig = TestHost.on(server);
    RandomMigrations schema = new RandomMigrations(rig.source, random);
    host = start().awaitReady();
    for (int round = 0; round < rounds; round++) {
      int interrupted = random.nextInt(Math.max(perRound, 4));
      for (int step = 0; step < perRound; step++) {
        if (step == interrupted) {
          interrupt((seed + round) % 2 == 0);
        }
        schema.migrate();
        random.ints(random.nextInt(3)).forEach(any -> schema.write());
      }
      host = host == null ? start() : host;
      awaitRight(schema);
    }
    HostProcess.Outcome verified =
        HostProcess.command(
            CONFIG.replace("${SOURCE}", rig.source.dsn()).replace("${TARGET}", rig.target.dsn()),
            "verify");
    assertThat(verified.exitCode()).as(verified.output()).isZero();
    assertThat(verified.output()).contains("Query joined", "Reaction copy", "public.items: equal");
  }

  private void interrupt(boolean kills) {
    if (kills) {
      host.kill();
    } else {
      assertThat(host.terminate().output()).doesNotContain("unexpectedly");
    }
    host = null;
  }

  private HostProcess start() {
    return HostProcess.run(CONFIG, rig.variables());
  }

  private void awaitRight(RandomMigrations schema) {
    Map<String, String> queries = new HashMap<>(RESULTS);
    Stream.of("items", "parts", "tags")
        .map(table -> Mirrored.rowsOf(rig.source, table))
        .forEach(query -> queries.put(query, query));
    try {
      Eventually.holds(
          () -> {
            queries.forEach(
                (kept, sql) ->
                    assertThat(rig.target.rows(kept))
                        .as(kept)
                        .containsExactlyInAnyOrderElementsOf(rig.source.rows(sql)));
            assertThat(host.readiness().statusCode()).isEqualTo(200);
          });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(schema.history() + "\n" + host.output(), e);
    }
    assertThat(host.output()).doesNotContain("unexpectedly");
    assertThat(rig.source.rows("SELECT reason FROM pgreflex.dead_letters")).isEmpty();
  }
}
