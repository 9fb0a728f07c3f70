package io.pgreflex.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Release 0.1.0 gave a query over several sources a slot in each. It ran merge.yaml on PostgreSQL
 * 15 and was stopped, and merge.sql is the dump of that database, made like those of {@link
 * ReleasedState}. It must never be edited.
 */
@Tag("long")
class MergeUpgradeTest {
  private static final String CREATE_SLOTS =
      """
      SELECT pg_create_logical_replication_slot(line::json ->> 'slot', 'pgoutput')
      FROM pgreflex.sources, string_to_table(memo, chr(10)) line WHERE (id LIKE 'q@%%') = %s""";

  /** Gives the positions and the turns this cluster's identifier, OIDs and places in the WAL. */
  private static final String MOVE =
      """
      DO $$ DECLARE saved record; moved text; publication record; place text; BEGIN
        FOR saved IN SELECT id, line, number FROM pgreflex.sources,
            string_to_table(memo, chr(10)) WITH ORDINALITY lines (line, number) LOOP
          moved := regexp_replace(saved.line, '(?<="systemId":")\\d+', (pg_control_system()).system_identifier::text);
          FOR publication IN SELECT p.oid, pubname, prrelid, r.oid AS member FROM pg_publication p
              LEFT JOIN pg_publication_rel r ON prpubid = p.oid WHERE saved.line::jsonb -> 'publications' -> pubname IS NOT NULL LOOP
            moved := regexp_replace(moved, format('(?<="%s":")\\d+', publication.pubname), publication.oid::text);
            IF publication.member IS NOT NULL THEN
              moved := regexp_replace(moved, '"oid":\\d+,"member":\\d+',
                format('"oid":%s,"member":%s', publication.prrelid, publication.member));
            END IF;
          END LOOP;
          SELECT lpad(to_hex((confirmed_flush_lsn - '0/0')::bigint), 16, '0') INTO place
          FROM pg_replication_slots WHERE slot_name = moved::json ->> 'slot';
          UPDATE pgreflex.sources SET memo = replace(memo, saved.line, moved) WHERE id = saved.id;
          UPDATE pgreflex.sources SET position = overlay(position PLACING place FROM 18)
          WHERE id = saved.id AND id NOT LIKE 'q@%';
          UPDATE pgreflex.turns SET until = overlay(until PLACING place FROM 18)
          WHERE source = saved.id AND member = saved.number - 1;
        END LOOP;
      END $$""";

  private static final String OBJECTS =
      """
      SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT pubname FROM pg_publication
      UNION ALL SELECT evtname FROM pg_event_trigger""";

  private static final String CALLS = "SELECT op, id, n FROM calls WHERE seq > 4 ORDER BY seq";

  @Test
  void theChangesThatOnlyItsOwnSlotsHaveAreDeliveredOneByOne() {
    try (TestHost rig = restored()) {
      rig.source.sql(CREATE_SLOTS.formatted(true));
      rig.source.sql(
          "UPDATE items SET n = 10 WHERE id = 1", "UPDATE items SET n = 20 WHERE id = 1");
      rig.source.sql(CREATE_SLOTS.formatted(false), MOVE);
      goesOn(rig);
    }
  }

  @Test
  void theChangesThatOnlyTheSourcesHaveYetToReadAreNotRepeated() {
    try (TestHost rig = restored()) {
      rig.source.sql(CREATE_SLOTS.formatted(false));
      rig.source.sql("UPDATE items SET n = 7 WHERE id = 1", "UPDATE items SET n = 1 WHERE id = 1");
      rig.source.sql(CREATE_SLOTS.formatted(true), MOVE);
      rig.source.sql(
          "UPDATE items SET n = 10 WHERE id = 1", "UPDATE items SET n = 20 WHERE id = 1");
      goesOn(rig);
    }
  }

  @Test
  void teardownRemovesItsSlotsBeforeAnyStart() {
    try (TestHost rig = restored()) {
      rig.source.sql(CREATE_SLOTS.formatted(false), CREATE_SLOTS.formatted(true), MOVE);

      assertThat(
              new Admin(rig.load(ReleasedState.file("merge.yaml")))
                  .teardown(null, Confirmation.GIVEN))
          .isTrue();

      assertThat(rig.source.rows(OBJECTS)).isEmpty();
    }
  }

  private static TestHost restored() {
    TestDatabase database = TestPostgres.shared().createDatabase("upgrade_merge", "");
    return new TestHost(
        database.sql(ReleasedState.file("merge.sql")), TestPostgres.shared().newDatabase());
  }

  private static void goesOn(TestHost rig) {
    String floor = rig.source.value("SELECT floor FROM pgreflex.queries");
    rig.launch(ReleasedState.file("merge.yaml"));
    rig.source.awaitRows(CALLS, "set|1|12", "set|1|22");
    rig.source.sql("UPDATE counts SET n = 3 WHERE item = 1");
    Eventually.holds(
        () -> assertThat(rig.source.rows(OBJECTS)).noneMatch(name -> name.contains("_q_")));
    rig.source.sql("UPDATE items SET n = 5 WHERE id = 2");

    rig.awaitReady().source.awaitRows(CALLS, "set|1|12", "set|1|22", "set|1|23", "set|2|6");
    rig.source.awaitRows(
        "SELECT * FROM sums ORDER BY id",
        "1|23|d9aebbf1-af32-9898-8073-28a9913de40a",
        "2|6|32ae9550-cc37-e5c5-608a-701ca19c1c0a");
    assertThat(rig.source.value("SELECT floor FROM pgreflex.queries")).isEqualTo(floor);
    assertThat(rig.marked()).isEmpty();
  }
}
