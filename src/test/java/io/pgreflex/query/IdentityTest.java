package io.pgreflex.query;

import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Relation;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdentityTest {
  private static final String PAIRS = "MATCH (o:orders)-[:PLACED_BY]->(c) RETURN o.id, c.name";

  private final RowIdHasher hasher = new RowIdHasher(new UUID(1, 2));

  @Test
  void whoeverLacksTheSecretCannotTellAnIdentityButItsSuccessorKeepsIt() {
    ShopEvents shop = new ShopEvents(PAIRS);
    UUID identity = identityIn(shop);
    assertThat(identityIn(new ShopEvents(PAIRS))).isNotEqualTo(identity);
    assertThat(identityIn(shop.successor(PAIRS + ", o.total"))).isEqualTo(identity);
  }

  @Test
  void groupsThatWereRightWithoutTheRulesOfTypesKeepTheirIdentities() {
    Relation codes =
        ShopEvents.table(
            "codes",
            new ColumnDefinition("code", ColumnType.of("character(4)", ColumnType.Kind.TEXT)),
            new ColumnDefinition("ip", ColumnType.of("inet", ColumnType.Kind.TEXT)),
            new ColumnDefinition("tags", ColumnType.arrayOf(ColumnType.TEXT)),
            new ColumnDefinition("doc", ColumnType.JSONB));
    QuerySettings settings =
        RestartableQuery.settings(
            "MATCH (c:codes) RETURN DISTINCT c.code, coalesce(c.code, 'n/a'), c.ip, c.tags, c.doc");
    Query now = Query.compile(settings, List.of(codes), List.of());
    Query old =
        Query.restore("q", now.definition().replace("\"version\":2", "\"version\":1"), null);
    var unused = RestartableQuery.empty(old);
    for (Query query : List.of(old, now)) {
      new ShopEvents(query).insert(codes, "ab  |::1|{a,NULL}|{\"a\": 1.0}").commit();
    }

    assertThat(new RestartableQuery(now).result().changes)
        .hasSize(1)
        .isEqualTo(new RestartableQuery(old).result().changes);
  }

  @Test
  void differentValuesAreNeverWrittenAlike() {
    String large = "x".repeat(1000);
    List<List<Object>> series =
        List.of(
            List.of("ab", "c"),
            List.of("a", "bc"),
            List.of("abc"),
            List.of("abc", ""),
            Arrays.asList("abc", null),
            List.of("abc", 0L),
            List.of(List.of("a"), "b"),
            List.of(List.of("a", "b")),
            List.of(Map.of("a", "b")),
            List.of(Map.of("a", 1L, "b", 2L)),
            List.of(Map.of("a", 2L, "b", 1L)),
            List.of("true"),
            List.of(true),
            List.of("1.5"),
            List.of(1.5),
            List.of("\ud800"),
            List.of("?"),
            List.of("a" + large),
            List.of("b" + large),
            List.of(large + "a"),
            List.of(large + "b"));
    assertThat(series.stream().map(this::id)).doesNotHaveDuplicates();
  }

  @Test
  void equalValuesHaveOneIdEvenAfterASeriesWasGivenUp() {
    RowId id = id(List.of(100L, 1.5));
    hasher.start().add("x".repeat(1000));
    assertThat(id(List.of(new BigDecimal("1E+2"), new BigDecimal("1.50")))).isEqualTo(id);
  }

  @Test
  void idsThatShareAHalfAreToldApart() {
    StateMap<Boolean> map = StateStorage.unused().newMap(StateCodec.NO_VALUE);
    List<RowId> ids = IntStream.range(0, 100).mapToObj(i -> new RowId(i / 10, i % 10)).toList();
    ids.forEach(id -> map.put(id, true));
    ids.stream().filter(id -> id.low() % 2 == 0).forEach(map::remove);
    assertThat(ids)
        .allSatisfy(id -> assertThat(map.get(id)).isEqualTo(id.low() % 2 == 0 ? null : true));
  }

  private RowId id(List<Object> values) {
    hasher.start();
    values.forEach(hasher::add);
    return hasher.id();
  }

  private static UUID identityIn(ShopEvents shop) {
    shop.insert(ORDERS, "1|7|2.50|new").insert(CUSTOMERS, "7|Ada|NULL").commit();
    return shop.running.result().changes.get(0).identity();
  }
}
