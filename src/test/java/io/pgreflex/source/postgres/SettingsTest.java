package io.pgreflex.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.testkit.Captures;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is refused without a connection, and the names that are made up. */
class SettingsTest {
  private static final ConnectionSettings SHOP = ConnectionSettings.of("postgres://localhost/shop");

  @Test
  void combinationsThatCannotWorkAreRefusedAtTheirKey() {
    SourceTableSettings some = new SourceTableSettings("a.t", List.of("id"), null);
    SourceTableSettings filtered = new SourceTableSettings("a.t", List.of(), "id > 1");
    assertRefused(() -> resolved(List.of(some), List.of("b"), false), "tables", "0", "columns");
    assertRefused(() -> resolved(List.of(filtered), List.of("a"), false), "tables", "0", "where");
    assertRefused(() -> resolved(List.of(some), List.of(), true), "allTables");
    assertRefused(() -> resolved(List.of(), List.of("pgreflex"), false), "schemas");
    assertRefused(() -> resolved(List.of(), List.of(), false));
    assertRefused(() -> Captures.ofTables(SHOP, "t", "public.\"t\""), "tables", "1");
    assertRefused(() -> SourceTableSettings.of("pgreflex.sources"), "name");
    assertRefused(() -> SourceTableSettings.of("a.b.c"), "name");
    assertRefused(() -> ServerObjectNames.checkSlot("My-Slot"), "slotName");
    assertRefused(() -> ServerObjectNames.checkPublication("é".repeat(32)), "publicationName");
  }

  @Test
  void sourcesWhoseIdsFoldAlikeGetValidAndDistinctSlots() {
    String tooLong = "x".repeat(70);
    List<String> slots =
        Stream.of("orders", "Orders", "a-b", "a_b", "a.b", tooLong + 1, tooLong + 2)
            .map(id -> Captures.ofTables(SHOP, "t").create(id).slot())
            .toList();
    assertThat(slots)
        .startsWith("pgreflex_shop_orders")
        .doesNotHaveDuplicates()
        .allMatch(ReplicationSlot::isValidName);
  }

  private static void resolved(
      List<SourceTableSettings> tables, List<String> schemas, boolean all) {
    new PostgresSourceSettings(
            SHOP, tables, schemas, all, List.of(), null, null, List.of(), null, null, null)
        .create("db");
  }

  private static void assertRefused(Runnable making, String... path) {
    assertThatThrownBy(making::run)
        .isInstanceOfSatisfying(
            BadSetting.class, bad -> assertThat(bad.path()).containsExactly(path));
  }
}
