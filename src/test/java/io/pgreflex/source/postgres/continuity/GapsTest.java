package io.pgreflex.source.postgres.continuity;

import static io.pgreflex.fault.Fault.Kind.GAP;
import static io.pgreflex.fault.Fault.Kind.STALE;
import static io.pgreflex.source.postgres.SourceFixture.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Position;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A gap is never hidden, and a resync repairs it. */
class GapsTest {
  private static final String RESYNC = "pgreflex resync --source db";

  private final SourceFixture f =
      new SourceFixture()
          .sql("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (id int PRIMARY KEY)")
          .track("t", "u");

  @AfterEach
  void close() {
    f.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT pg_drop_replication_slot('SLOT') | no longer exists
          SELECT pg_drop_replication_slot('SLOT'), pg_create_logical_replication_slot('SLOT', 'pgoutput') | made anew
          SELECT pg_replication_slot_advance('SLOT', pg_current_wal_lsn()) | read by someone else
          DROP PUBLICATION pgreflex_db | pgreflex_db no longer exists
          DROP PUBLICATION pgreflex_db; CREATE PUBLICATION pgreflex_db FOR TABLE t, u | dropped and made again
          ALTER PUBLICATION pgreflex_db SET (publish = 'insert') | was altered
          """)
  void aBrokenStreamStopsTheSourceUntilANewEraIsAccepted(String damage, String cause) {
    Position before = f.start().stop().saved.position();
    f.sql("INSERT INTO t VALUES (1)", damage.replace("SLOT", f.slot()));
    f.assertRefused(GAP, cause, RESYNC);

    assertThat(f.start(true).saved.position().era()).isGreaterThan(before.era());
    assertThat(f.newTables()).containsExactly("t", "u");
    assertThat(f.existing()).containsExactly("t 1");
    assertThat(f.sql("DELETE FROM t").changes()).containsExactly("DELETE t 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY) | replaced by another
          ALTER TABLE t RENAME TO old; CREATE TABLE t (id int PRIMARY KEY) | replaced by another
          ALTER PUBLICATION pgreflex_db DROP TABLE t | out of its publication
          ALTER PUBLICATION pgreflex_db DROP TABLE t; ALTER PUBLICATION pgreflex_db ADD TABLE t | out of its publication
          ALTER TABLE t REPLICA IDENTITY NOTHING | lost its replica identity
          """)
  void aTableThatMissedChangesIsReadAgainAndCostsTheOthersNothing(String damage, String cause) {
    Position before = f.start().saved.position();
    f.sql(damage, "INSERT INTO u VALUES (1)");
    assertFault(f::check, STALE, "public.t", cause);

    assertThat(f.start().saved.position()).isEqualTo(before);
    assertThat(f.newTables()).containsExactly("t");
    assertThat(f.sql("INSERT INTO t VALUES (2)").changes())
        .containsExactly("INSERT u 1", "INSERT t 2");
    f.check();
  }

  @Test
  void aPublicationThatIsDroppedUnderTheStreamIsAGapOnEveryVersion() {
    f.start().sql("DROP PUBLICATION pgreflex_db");
    assertFault(f::check, GAP, "no longer exists");
    try (SourceFixture old = new SourceFixture(TestPostgres.oldest().newDatabase())) {
      old.sql("CREATE TABLE t (id int PRIMARY KEY)").track("t").start().events();
      old.sql("DROP PUBLICATION pgreflex_db", "INSERT INTO t VALUES (1)");
      assertFault(old::events, GAP, "no longer exists", RESYNC);
    }
  }

  @Test
  void aSlotThatMovesBetweenOpeningAndReadingIsAGap() {
    f.start()
        .sql(
            "INSERT INTO t VALUES (1)",
            "SELECT pg_replication_slot_advance('" + f.slot() + "', pg_current_wal_lsn())");
    assertFault(f::events, GAP, "past the saved position");
  }

  @Test
  void anotherClusterOrSlotIsAGap() {
    f.start().stop();
    try (SourceFixture other = new SourceFixture(TestPostgres.oldest().newDatabase())) {
      other.saved = f.saved;
      other
          .sql("CREATE TABLE t (id int PRIMARY KEY)")
          .track("t")
          .assertRefused(GAP, "another cluster");
    }
    String old = f.slot();
    f.slotName = old + "_renamed";
    f.assertRefused(GAP, "pgreflex slot drop " + old);
  }

  @Test
  void withoutAGapAResyncGoesOnWhereItWas() {
    Position before = f.start().saved.position();
    f.sql("INSERT INTO t VALUES (1)").start(true);

    assertThat(f.saved.position()).isEqualTo(before);
    assertThat(f.newTables()).isEmpty();
    assertThat(f.changes()).containsExactly("INSERT t 1");
  }

  @Test
  void rowsThatComeOrGoWithAPartitionAreNoticedButANewPartitionIsNoEvent() {
    f.sql("CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id)").track("p", "t").start();
    f.sql(
        "CREATE TABLE one PARTITION OF p FOR VALUES IN (1); INSERT INTO p VALUES (1)",
        "CREATE TABLE two (id int PRIMARY KEY); ALTER TABLE p ATTACH PARTITION two FOR VALUES IN (2)");
    f.check();

    f.sql(
        "CREATE TABLE three (id int PRIMARY KEY); INSERT INTO three VALUES (3); ALTER TABLE p ATTACH PARTITION three FOR VALUES IN (3)");
    assertFault(f::check, STALE, "public.p gained a partition");
    assertThat(f.start().newTables()).containsExactly("p");

    f.sql("ALTER TABLE p DETACH PARTITION one");
    assertFault(f::check, STALE, "public.p lost a partition");
    assertThat(f.start().newTables()).containsExactly("p");
  }

  @Test
  void aTruncatedPartitionIsToldFromARewrittenOneAndFromATruncatedRoot() {
    f.sql(
        "CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id)",
        "CREATE TABLE one PARTITION OF p FOR VALUES IN (1)",
        "CREATE TABLE two PARTITION OF p FOR VALUES IN (2)");
    f.track("p", "t").start().sql("TRUNCATE p").events();
    f.check();
    for (String rewrite : List.of("VACUUM FULL one", "CLUSTER two USING two_pkey")) {
      assertFault(f.sql(rewrite)::check, STALE, "public.p has a new file");
      f.start();
    }

    f.sql(
        "INSERT INTO p VALUES (1), (2)",
        "BEGIN; TRUNCATE one; INSERT INTO one VALUES (1); COMMIT",
        "ANALYZE p");
    assertFault(f::check, STALE, "public.p had a partition truncated");
    assertThat(f.start().newTables()).containsExactly("p");
  }

  @Test
  void inAWideScopeTablesMayComeAndGo() {
    f.track().allTables = true;
    f.sql("CREATE TABLE k (id int)").start();
    f.sql(
        "DROP TABLE t, u; CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE k ADD PRIMARY KEY (id)");

    assertFault(f::check, STALE, "public.k");
    assertThat(f.start().newTables()).containsExactly("k", "t");
  }
}
