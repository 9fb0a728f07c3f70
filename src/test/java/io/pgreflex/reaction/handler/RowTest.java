package io.pgreflex.reaction.handler;

import static io.pgreflex.testing.TestTable.NOT_SENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.IfSent;
import io.pgreflex.api.Row;
import io.pgreflex.event.Tuple;
import io.pgreflex.testing.TestTable;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowTest {
  private static final TestTable ORDERS =
      TestTable.named("public", "orders")
          .key("id", "bigint")
          .column("item_count", "int")
          .column("note", "text");

  enum State {
    ON_HOLD
  }

  static Stream<Arguments> exact() {
    return Stream.of(
        arguments("bigint", "9223372036854775807", Long.MAX_VALUE),
        arguments("bigint", "7", (short) 7),
        arguments("numeric(5,2)", "12.00", 12),
        arguments("numeric", "9.990", 9.99),
        arguments("numeric", "9.990", new BigDecimal("9.990")),
        arguments("numeric", "NaN", Double.NaN),
        arguments("real", "0.1", 0.1f),
        arguments("float8", "2e+23", new BigDecimal("2e23")),
        arguments("jsonb", "42", 42L),
        arguments("boolean", "t", true),
        arguments("bytea", "\\x01ff", new byte[] {1, -1}),
        arguments("date", "2024-02-29", LocalDate.of(2024, 2, 29)),
        arguments("timestamptz", "1970-01-01 00:00:01.5+00", Instant.ofEpochMilli(1500)),
        arguments("timestamptz", "infinity", Instant.MAX),
        arguments("interval", "P1DT1S", Duration.ofSeconds(86_401)),
        arguments("interval", "P1Y2M3D", Period.of(1, 2, 3)),
        arguments("text", "on hold", State.ON_HOLD));
  }

  @ParameterizedTest
  @MethodSource("exact")
  void aValueIsReadAsAnyTypeThatHoldsIt(String type, String text, Object expected) {
    assertThat(row(type, text).get("v", expected.getClass())).isEqualTo(expected);
    assertThat(row(type, text).getString("v")).isEqualTo(text);
  }

  static Stream<Arguments> lossy() {
    return Stream.of(
        arguments("bigint", "5000000000", Integer.class),
        arguments("bigint", "9007199254740993", Double.class),
        arguments("numeric", "1.9", Long.class),
        arguments("numeric", "9223372036854775808", Long.class),
        arguments("numeric", "0.12345678901234567890", Double.class),
        arguments("numeric", "NaN", BigDecimal.class),
        arguments("float8", "1e+300", Float.class),
        arguments("float8", "1e-300", Float.class),
        arguments("jsonb", "[]", Map.class),
        arguments("timestamp", "2024-01-01 10:00:00", Instant.class),
        arguments("timestamp", "2024-01-01 10:00:00", LocalDate.class),
        arguments("interval", "P1M", Duration.class),
        arguments("interval", "PT1S", Period.class),
        arguments("text", "gone", State.class));
  }

  @ParameterizedTest
  @MethodSource("lossy")
  void aValueIsNeverRoundedOrCut(String type, String text, Class<?> target) {
    assertThatThrownBy(() -> row(type, text).get("v", target))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("public.t.v", type, target.getName());
  }

  @Test
  void nullAndNotSentAreDifferent() {
    Row row = ORDERS.update(1, 2, "long").to(1, null, NOT_SENT).row();
    assertThat(row.isNull("item_count")).isTrue();
    assertThat(row.get("item_count", Integer.class)).isNull();
    assertThatThrownBy(() -> row.getInt("item_count")).hasMessageContaining("is NULL");
    assertThat(row.isSent("note")).isFalse();
    assertThatThrownBy(() -> row.isNull("note")).hasMessageContaining("not sent");
    assertThatThrownBy(() -> row.getString("note"))
        .hasMessageContainingAll("public.orders.note", "REPLICA IDENTITY FULL");
    assertThat(row.toJson()).isEqualTo("{\"id\":1,\"item_count\":null}");
    assertThatThrownBy(() -> row.isSent("nope")).hasMessageContaining("[id, item_count, note]");
  }

  @Test
  void anOldRowIsItsKeyUnlessTheIdentityIsFull() {
    assertThat(ORDERS.delete(1, 2, "a")).hasToString("DELETE public.orders {\"id\":1}");
    assertThat(ORDERS.replicaIdentityFull().delete(1, 2, "a").row().getString("note"))
        .isEqualTo("a");
    assertThat(ORDERS.insert(1, 2, "a").oldRow()).isEmpty();
    assertThatThrownBy(() -> ORDERS.truncate().row()).hasMessageContaining("has no row");
  }

  @Test
  void noChangedColumnIsMissed() {
    assertThat(ORDERS.update(1, 2, "a").to(1, 2, NOT_SENT).changedColumns())
        .containsExactly("item_count");
    assertThat(ORDERS.replicaIdentityFull().update(1, 2, "a").to(1, 2, null).changedColumns())
        .containsExactly("note");
    assertThat(ORDERS.insert(1, 2, "a").changedColumns()).hasSize(3);
  }

  @Test
  void aRecordIsFilledByName() {
    record Order(@io.pgreflex.api.Column("note") IfSent<String> text, int itemCount, long id) {}
    assertThat(ORDERS.insert(1, 2, "a").row().as(Order.class))
        .isEqualTo(new Order(new IfSent<>(true, "a"), 2, 1));
    Order update = ORDERS.update(1, 2, "a").to(1, 3, NOT_SENT).row().as(Order.class);
    assertThatThrownBy(() -> update.text().value()).hasMessageContaining("not sent");
    assertThatThrownBy(() -> ORDERS.insert(1, null, "a").row().as(Order.class))
        .hasMessageContaining("item_count is NULL");
  }

  @Test
  void aComponentMustMatchExactlyOneColumn() {
    record Twin(int aB) {}
    TestTable twins = TestTable.ofQuery("q").column("a_b", "int").column("ab", "int");
    assertThatThrownBy(() -> twins.insert(1, 2).row().as(Twin.class))
        .hasMessageContaining("Twin.aB matches more than one");
    assertThatThrownBy(() -> ORDERS.insert(1, 2, "a").row().as(Twin.class))
        .hasMessageContaining("Twin.aB matches none");
  }

  @Test
  void anArraysItemsHaveTheComponentsType() {
    record Flat(List<Integer> v) {}
    record Grid(List<List<Integer>> v) {}
    assertThat(row("int[]", "{1,NULL}").as(Flat.class).v()).containsExactly(1, null);
    assertThat(row("int[]", "{{1},{2}}").as(Grid.class).v())
        .containsExactly(List.of(1), List.of(2));
    assertThatThrownBy(() -> row("int[]", "{{1},{2}}").as(Flat.class))
        .hasMessageContaining("not exactly");
  }

  @Test
  void aCompositeFillsARecordOfItsOwn() {
    record Place(String cityName, int people) {}
    ColumnType place =
        ColumnType.composite(
            List.of(
                new ColumnDefinition("city_name", ColumnType.TEXT),
                new ColumnDefinition("people", ColumnType.of("bigint", ColumnType.Kind.INTEGER))));
    var reader = new ColumnReader("t", new ColumnDefinition("home", place), 0).as(Place.class);
    assertThat(reader.apply(Tuple.of("(\"Le Mans\",7)"))).isEqualTo(new Place("Le Mans", 7));
    assertThatThrownBy(() -> reader.apply(Tuple.of("(Oslo,)")))
        .hasMessageContaining("t.home.people is NULL");
  }

  @Test
  void theTestKitRefusesARowThatPostgresCouldNotSend() {
    assertThatThrownBy(() -> ORDERS.insert(1)).hasMessageContaining("has 3 columns");
    assertThatThrownBy(() -> ORDERS.insert("x", 1, "a")).hasMessageContaining("column id");
    assertThatThrownBy(() -> row("boolean", "true")).hasMessageContaining("column v");
  }

  @Test
  void theTestKitDrivesAHandler() throws Exception {
    Set<String> ids = new HashSet<>();
    ChangeHandler handler = change -> ids.add(change.id());
    handler.handle(TestTable.transaction(ORDERS.insert(1, 2, "a"), ORDERS.truncate()));
    assertThat(ids).hasSize(2);
  }

  @Test
  void onlyAnExistingRowCountsAsABackfill() {
    assertThat(ORDERS.backfill(1, 2, "a").isBackfill()).isTrue();
    assertThat(ORDERS.insert(1, 2, "a").isBackfill()).isFalse();
  }

  private static Row row(String type, String text) {
    return TestTable.named("public", "t").column("v", type).insert(text).row();
  }
}
