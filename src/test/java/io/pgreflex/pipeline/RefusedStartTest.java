package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A first start that is refused says why, and leaves the database as it found it. */
class RefusedStartTest {
  private static final String FOOTPRINT =
      """
      SELECT pubname FROM pg_publication UNION ALL SELECT evtname FROM pg_event_trigger
      UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT nspname FROM pg_namespace WHERE nspname ~ '^pg(reflex|stream)'
      UNION ALL SELECT tablename FROM pg_tables WHERE schemaname ~ '^pg(reflex|stream)'""";
  private static final String NARROW =
      "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [{name: items, columns: [id, n]}]}]\n";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aTemplateThatNeedsOldValuesUnderAColumnListIsNotAdvisedToBreakTheWrites() {
    Fault refusal =
        refused(
            NARROW
                + "reactions: [{kind: log, id: l, sources: [shop], defaultTemplate: {updated: '{{before.n}}'}}]");
    assertThat(refusal.kind()).isEqualTo(Fault.Kind.CONFIG);
    assertThat(refusal).hasMessageContaining("before.n").hasMessageNotContaining("FULL");
    assertThat(new Admin(rig.config()).doctor())
        .anyMatch(
            found -> found.problem().contains("before.n") && !found.remedy().contains("FULL"));
  }

  @Test
  void aQueryIsToldWhyAColumnOfItsTableIsNotThere() {
    String query =
        "queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.%s'}]";
    rig.source.sql("ALTER TABLE items ADD other text");
    for (String column : List.of("note", "other")) {
      assertThat(refused(NARROW + query.formatted(column)))
          .hasMessageContaining(column + " of public.items is not among those that are published");
    }
    assertThat(refused(NARROW + query.formatted("nope")))
        .hasMessageContaining("has no column nope");

    try (TestHost old = TestHost.on(TestPostgres.oldest())) {
      old.source.sql(
          "CREATE TABLE items (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) STORED)");
      assertThat(failureOf(old.launch(TestHost.SHOP + query.formatted("twice"))))
          .hasMessageContaining("twice of public.items is generated");
    }
  }

  @Test
  void aSchemaThatTheAdministratorMadeStaysAndAnOutboxIsNotInstalled() {
    String role = "role_" + rig.source.name();
    rig.source.sql(
        """
        CREATE ROLE %1$s LOGIN PASSWORD 'p'; GRANT CREATE ON DATABASE %2$s TO %1$s;
        CREATE SCHEMA pgreflex AUTHORIZATION %1$s"""
            .formatted(role, rig.source.name()));
    String dsn = rig.source.dsn().replace("postgres@", role + ":p@");
    assertThat(
            refused(
                "sources: [{kind: postgres-outbox, id: o, dsn: '%s', delivery: replication}]"
                    .formatted(dsn)))
        .hasMessageContaining("42501");
  }

  private Fault refused(String config) {
    List<String> before = rig.source.rows(FOOTPRINT);
    Fault refusal = failureOf(rig.launch(config));
    assertThat(rig.source.rows(FOOTPRINT)).isEqualTo(before);
    return refusal;
  }

  private static Fault failureOf(TestHost rig) {
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    return rig.host().failure().join();
  }
}
