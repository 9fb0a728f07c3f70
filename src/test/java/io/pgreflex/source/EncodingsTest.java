package io.pgreflex.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A character that the server cannot convert to UTF-8 stops no source. */
class EncodingsTest {
  private static final String CONFIG =
      """
      sources:
      - {kind: postgres, id: shop, dsn: '${SOURCE}', tables: [items, "%1$s"], publicationName: "%1$s"}
      - {kind: postgres-poll, id: poll, dsn: '${SOURCE}', table: items, pollSince: id, pollInterval: 50ms}
      - {kind: postgres-outbox, id: outbox, dsn: '${SOURCE}'}
      - {kind: postgres-notify, id: notify, dsn: '${SOURCE}', channels: ["%1$s"]}
      queries: [{id: notes, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id AS id, i.note AS note'}]
      reactions:
      - {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}
      """;
  private static final String REACTION =
      """
      - {kind: storedproc-postgres, id: of-%1$s, %2$s: [%1$s], dsn: '${TARGET}', backfill: %4$s, defaultTemplate: {
          added: "CALL keep('%1$s', {{param %3$s.id}}, {{param %3$s.note}})", truncated: "CALL keep('gap', 0, '')"}}
      """;

  /**
   * @param odd the bytes that the server refuses to convert
   * @param standsFor the code point that they are known to mean, if any
   */
  @ParameterizedTest
  @CsvSource({"WIN1252, é€, 81, 129", "EUC_JP, ｱ日丂, f5a1,"})
  void itsRowArrivesExactlyOrIsADeadLetterAndTheRestFlows(
      String encoding, String word, String odd, Integer standsFor) {
    TestDatabase source =
        TestPostgres.shared()
            .newDatabase("ENCODING " + encoding + " LOCALE 'C' TEMPLATE template0");
    String rows =
        """
        INSERT INTO items VALUES (%1$d, '%3$s'),
          (%1$d + 1, 'a' || convert_from('\\x%2$s', '%4$s')), (%1$d + 2, '%3$s');
        """;
    try (TestHost rig = new TestHost(source, TestPostgres.shared().newDatabase())) {
      source.sql(
          "CREATE TABLE items (id int PRIMARY KEY, note text)",
          "CREATE TYPE mood AS ENUM ()",
          "DO $$ BEGIN EXECUTE format('ALTER TYPE mood ADD VALUE %%L', convert_from('\\x%s', '%s')); END $$"
              .formatted(odd, encoding),
          "CREATE TABLE \"%1$s\" (\"%1$s\" text PRIMARY KEY, mood mood)".formatted(word),
          rows.formatted(1, odd, word, encoding));
      rig.target.sql(
          "CREATE TABLE kept (feed text, id int, note text)",
          "CREATE PROCEDURE keep(text, int, text) LANGUAGE sql AS 'INSERT INTO kept VALUES ($1, $2, $3)'");
      rig.start(
          CONFIG.formatted(word)
              + REACTION.formatted("notes", "queries", "after", true)
              + REACTION.formatted("poll", "sources", "after", false)
              + REACTION.formatted("outbox", "sources", "after.new", false)
              + REACTION.formatted("notify", "sources", "after", false));
      rig.target.awaitRows("SELECT max(id) FROM items", "3");
      source.sql(
          "INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)"
              + " VALUES ('k', 1, 'INSERT', 'public', 'items')",
          rows.formatted(4, odd, word, encoding),
          "INSERT INTO \"%1$s\" VALUES ('%1$s')".formatted(word),
          "SELECT pg_notify('%s', to_json(i)::text) FROM items i WHERE id > 3".formatted(word));

      String[] later =
          standsFor == null
              ? new String[] {"4|" + word, "6|" + word}
              : new String[] {"4|" + word, "5|a" + Character.toString(standsFor), "6|" + word};
      rig.target.awaitRows("SELECT * FROM items WHERE id > 3 ORDER BY id", later);
      rig.target.awaitRows("SELECT \"%1$s\" FROM \"%1$s\"".formatted(word), word);
      for (String feed : List.of("notes", "poll", "outbox", "notify")) {
        rig.target.awaitRows(
            "SELECT id, note FROM kept WHERE feed = '%s' AND id > 3 ORDER BY id".formatted(feed),
            later);
      }
      assertThat(rig.target.value("SELECT count(*) FROM items WHERE id <= 3"))
          .isEqualTo("" + later.length);
      DeadLetterAdmin letters = new Admin(rig.config()).letters(List.of(), null, null);
      Eventually.holds(
          () ->
              assertThat(letters.list(20))
                  .hasSize(standsFor == null ? 8 : 0)
                  .allMatch(letter -> letter.reason().contains("character 0x" + odd)));
    }
  }
}
