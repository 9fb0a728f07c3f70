package io.pgreflex.query;

import static io.pgreflex.query.Shop.CUSTOMERS;
import static io.pgreflex.query.Shop.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Relation;
import io.pgreflex.query.expression.Fingerprint;
import io.pgreflex.query.state.Id;
import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.Memory;
import io.pgreflex.value.Column;
import io.pgreflex.value.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdentityTest {
  private static final String PAIRS = "MATCH (o:orders)-[:PLACED_BY]->(c) RETURN o.id, c.name";

  private final Fingerprint fingerprint = new Fingerprint(new UUID(1, 2));

  @Test
  void whoeverLacksTheSecretCannotTellAnIdentityButItsSuccessorKeepsIt() {
    Shop shop = new Shop(PAIRS);
    UUID identity = identityIn(shop);
    assertThat(identityIn(new Shop(PAIRS))).isNotEqualTo(identity);
    assertThat(identityIn(shop.successor(PAIRS + ", o.total"))).isEqualTo(identity);
  }

  @Test
  void groupsThatWereRightWithoutTheRulesOfTypesKeepTheirIdentities() {
    Relation codes =
        Shop.table(
            "codes",
            new Column("code", Type.of("character(4)", Type.Kind.TEXT)),
            new Column("ip", Type.of("inet", Type.Kind.TEXT)),
            new Column("tags", Type.arrayOf(Type.TEXT)),
            new Column("doc", Type.JSONB));
    QuerySettings settings =
        Running.settings(
            "MATCH (c:codes) RETURN DISTINCT c.code, coalesce(c.code, 'n/a'), c.ip, c.tags, c.doc");
    Query now = Query.compile(settings, List.of(codes), List.of());
    Query old =
        Query.restore("q", now.definition().replace("\"version\":2", "\"version\":1"), null);
    old.loaded();
    for (Query query : List.of(old, now)) {
      new Shop(query).insert(codes, "ab  |::1|{a,NULL}|{\"a\": 1.0}").commit();
    }

    assertThat(new Running(now).result().changes)
        .hasSize(1)
        .isEqualTo(new Running(old).result().changes);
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
    Id id = id(List.of(100L, 1.5));
    fingerprint.start().add("x".repeat(1000));
    assertThat(id(List.of(new BigDecimal("1E+2"), new BigDecimal("1.50")))).isEqualTo(id);
  }

  @Test
  void idsThatShareAHalfAreToldApart() {
    IdMap<Id> map = new IdMap<>(new Memory("q", null), Id::low);
    List<Id> ids = IntStream.range(0, 100).mapToObj(i -> new Id(i / 10, i % 10)).toList();
    ids.forEach(id -> map.put(id, id));
    ids.stream().filter(id -> id.low() % 2 == 0).forEach(map::remove);
    assertThat(ids)
        .allSatisfy(id -> assertThat(map.get(id)).isEqualTo(id.low() % 2 == 0 ? null : id));
  }

  private Id id(List<Object> values) {
    fingerprint.start();
    values.forEach(fingerprint::add);
    return fingerprint.id();
  }

  private static UUID identityIn(Shop shop) {
    shop.insert(ORDERS, "1|7|2.50|new").insert(CUSTOMERS, "7|Ada|NULL").commit();
    return shop.running.result().changes.get(0).identity();
  }
}
