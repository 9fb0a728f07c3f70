package io.pgreflex.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Slot;
import io.pgreflex.testkit.Captures;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is refused without a connection, and the names that are made up. */
class SettingsTest {
  private static final ConnectionSettings SHOP = ConnectionSettings.of("postgres://localhost/shop");

  @Test
  void combinationsThatCannotWorkAreRefusedAtTheirKey() {
    TableSettings some = new TableSettings("a.t", List.of("id"), null);
    TableSettings filtered = new TableSettings("a.t", List.of(), "id > 1");
    assertRefused(() -> tracking(List.of(some), List.of("b"), false), "tables", "0", "columns");
    assertRefused(() -> tracking(List.of(filtered), List.of("a"), false), "tables", "0", "where");
    assertRefused(() -> tracking(List.of(some), List.of(), true), "allTables");
    assertRefused(() -> tracking(List.of(), List.of("pgreflex"), false), "schemas");
    assertRefused(() -> tracking(List.of(), List.of(), false));
    assertRefused(() -> Captures.ofTables(SHOP, "t", "public.\"t\""), "tables", "1");
    assertRefused(() -> TableSettings.of("pgreflex.sources"), "name");
    assertRefused(() -> TableSettings.of("a.b.c"), "name");
    assertRefused(() -> Names.checkSlot("My-Slot"), "slotName");
    assertRefused(() -> Names.checkPublication("é".repeat(32)), "publicationName");
  }

  @Test
  void sourcesWhoseIdsFoldAlikeGetValidAndDistinctSlots() {
    String tooLong = "x".repeat(70);
    List<String> slots =
        Stream.of("orders", "Orders", "a-b", "a_b", "a.b", tooLong + 1, tooLong + 2)
            .map(id -> Names.of(Captures.ofTables(SHOP, "t"), id).slot())
            .toList();
    assertThat(slots)
        .startsWith("pgreflex_shop_orders")
        .doesNotHaveDuplicates()
        .allMatch(Slot::isValidName);
  }

  private static void tracking(List<TableSettings> tables, List<String> schemas, boolean all) {
    new PostgresSourceSettings(SHOP, tables, schemas, all, List.of(), null, null, List.of())
        .create("db");
  }

  private static void assertRefused(Runnable making, String... path) {
    assertThatThrownBy(making::run)
        .isInstanceOfSatisfying(
            BadSetting.class, bad -> assertThat(bad.path()).containsExactly(path));
  }
}
