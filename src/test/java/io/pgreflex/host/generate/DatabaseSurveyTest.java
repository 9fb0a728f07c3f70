package io.pgreflex.host.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.generate.DatabaseSurvey.Attribute;
import io.pgreflex.host.generate.DatabaseSurvey.OfferedTable;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import org.junit.jupiter.api.Test;

class DatabaseSurveyTest {
  @Test
  void itOffersWhatCanBeTrackedUnderNamesThatAConfigAccepts() {
    try (TestDatabase database = TestPostgres.shared().newDatabase()) {
      database.sql(
          """
          CREATE SCHEMA "my.schema"; CREATE SCHEMA pgreflex;
          CREATE TABLE "my.schema"."Or""ders" (note text, id int, PRIMARY KEY (id) INCLUDE (note));
          CREATE TABLE "Keyless" (line text);
          CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
          CREATE TABLE leaf PARTITION OF parted DEFAULT;
          CREATE TABLE pgreflex.own (id int);
          CREATE UNLOGGED TABLE scratch (id int);
          CREATE VIEW seen AS SELECT 1""");
      String odd = "\"my.schema\".\"Or\"\"ders\"";

      DatabaseSurvey survey = DatabaseSurvey.of(database.settings());

      assertThat(survey.faults()).isEmpty();
      assertThat(survey.schemas()).containsExactly("my.schema", "public");
      assertThat(survey.tables())
          .containsExactlyInAnyOrder(
              new OfferedTable(odd, true),
              new OfferedTable("public.Keyless", false),
              new OfferedTable("public.parted", true));
      assertThat(DatabaseSurvey.columns(database.settings(), odd))
          .containsExactly(
              new Attribute("note", "text", false), new Attribute("id", "integer", true));
      String[] names = survey.tables().stream().map(OfferedTable::name).toArray(String[]::new);
      assertThat(DescribedTable.allOf("all", Captures.ofTables(database.settings(), names)))
          .hasSize(3);
    }
  }
}
