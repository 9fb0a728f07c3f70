package io.pgreflex.host.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.generate.Survey.Attribute;
import io.pgreflex.host.generate.Survey.Offered;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.Postgres;
import org.junit.jupiter.api.Test;

class SurveyTest {
  @Test
  void itOffersWhatCanBeTrackedUnderNamesThatAConfigAccepts() {
    try (Database database = Postgres.shared().newDatabase()) {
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

      Survey survey = Survey.of(database.settings());

      assertThat(survey.faults()).isEmpty();
      assertThat(survey.schemas()).containsExactly("my.schema", "public");
      assertThat(survey.tables())
          .containsExactlyInAnyOrder(
              new Offered(odd, true),
              new Offered("public.Keyless", false),
              new Offered("public.parted", true));
      assertThat(Survey.columns(database.settings(), odd))
          .containsExactly(
              new Attribute("note", "text", false), new Attribute("id", "integer", true));
      String[] names = survey.tables().stream().map(Offered::name).toArray(String[]::new);
      assertThat(Table.allOf("all", Captures.ofTables(database.settings(), names))).hasSize(3);
    }
  }
}
