package io.pgreflex.query;

import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
  private static final String LARGE =
      "MATCH (o:orders) WHERE o.total > 500 RETURN o.id, o.total, o.status";
  private static final String LONG_TEXT = "waiting for the parcel to be picked up";

  @Test
  void aRowEntersChangesAndLeavesTheResult() {
    ShopEvents shop = new ShopEvents(LARGE);
    assertThat(shop.insert(ORDERS, "1|7|100.00|new").commit()).isEmpty();
    assertThat(shop.update(ORDERS, "1|7|600.50|new").commit()).containsExactly("+1|600.50|new");
    assertThat(shop.restart().update(ORDERS, "1|8|600.50|new").commit()).isEmpty();
    assertThat(shop.update(ORDERS, "1|8|600.50|paid").commit())
        .containsExactly("1|600.50|new > 1|600.50|paid");
    assertThat(shop.restart().delete(ORDERS, 1).commit()).containsExactly("-1|600.50|paid");
  }

  @Test
  void onlyTheNetChangeIsEmittedWithDeletesFirstAndThenInTheOrderOfTheWrites() {
    ShopEvents shop = new ShopEvents(LARGE);
    shop.insert(ORDERS, "1|7|600|a").insert(ORDERS, "2|7|600|a").commit();
    shop.update(ORDERS, "1|7|1|a").update(ORDERS, "1|7|600|a");
    shop.insert(ORDERS, "9|7|600|a")
        .insert(ORDERS, "3|7|600|a")
        .insert(ORDERS, "5|7|600|a")
        .insert(ORDERS, "4|7|600|a");
    assertThat(shop.delete(ORDERS, 9).delete(ORDERS, 2).commit())
        .containsExactly("-2|600|a", "+3|600|a", "+5|600|a", "+4|600|a");
  }

  @Test
  void aRowThatFailsTheFilterIsKeptOnlyIfAnUpdateCouldLeaveOutOneOfItsValues() {
    ShopEvents shop = new ShopEvents(LARGE);
    shop.insert(ORDERS, "1|7|1|new").insert(ORDERS, "2|7|1|" + LONG_TEXT).commit();
    assertThat(shop.query().rows()).isEqualTo(1);
    assertThat(shop.restart().update(ORDERS, "2|7|900|?").commit())
        .containsExactly("+2|900|" + LONG_TEXT);
  }

  @Test
  void anUnknownRowWithAValueThatWasNotSentIsAFailureWithoutBootstrapAndStaleWithIt() {
    ShopEvents shop =
        new ShopEvents(
            new QuerySettings(
                "q", LARGE, null, List.of(SourceRef.of("shop")), List.of(), false, null));
    assertThat(shop.update(ORDERS, "2|7|900|?").commit())
        .singleElement()
        .asString()
        .contains("left out a large value", "{\"orders\":{\"id\":\"2\"}}");
    assertThat(shop.update(ORDERS, "2|7|900|sent").commit()).containsExactly("+2|900|sent");
    assertFault(
        () -> new ShopEvents(LARGE).update(ORDERS, "2|7|900|?"), Fault.Kind.STALE, "not known");
  }

  @Test
  void columnsAreFoundByNameInEachShapeOfATable() {
    ShopEvents shop = new ShopEvents(LARGE);
    shop.insert(ORDERS, "1|7|600|new").commit();
    List<ColumnDefinition> was = ORDERS.columns();
    Relation moved =
        ShopEvents.table(
            "orders",
            was.get(0),
            was.get(3),
            new ColumnDefinition("added", ColumnType.TEXT),
            was.get(2));
    assertThat(shop.update(moved, "1|paid|x|700").commit())
        .containsExactly("1|600|new > 1|700|paid");
  }

  @Test
  void aUsedColumnThatIsGoneOrRetypedOrAnotherKeyMakesTheQueryStale() {
    List<ColumnDefinition> was = ORDERS.columns();
    Relation gone = ShopEvents.table("orders", was.get(0), was.get(2));
    Relation retyped =
        ShopEvents.table(
            "orders", was.get(0), was.get(2), new ColumnDefinition("status", ColumnType.JSONB));
    Relation rekeyed = new Relation("shop", "public", "orders", was, List.of(0, 1), false);
    assertFault(
        () -> new ShopEvents(LARGE).insert(gone, "1|1"),
        Fault.Kind.STALE,
        "status of public.orders is gone");
    assertFault(
        () -> new ShopEvents(LARGE).insert(retyped, "1|1|1"), Fault.Kind.STALE, "has another type");
    assertFault(
        () -> new ShopEvents(LARGE).insert(rekeyed, "1|1|1|a"),
        Fault.Kind.STALE,
        "key of public.orders");
  }

  @Test
  void anErrorInOneRowIsToldOnceAndHarmsNeitherTheOthersNorTheState() {
    ShopEvents shop =
        new ShopEvents("MATCH (o:orders) RETURN o.status, sum(100 / o.customer_id) AS share");
    assertThat(shop.insert(ORDERS, "1|0|1|new").insert(ORDERS, "2|4|1|new").commit())
        .containsExactly(
            "The query cannot evaluate a row: division by zero. {\"o\":{\"id\":\"1\",\"status\":\"new\",\"customer_id\":\"0\"}}",
            "+new|25");
    assertThat(shop.restart().result()).containsExactly("+new|25");
    assertThat(shop.insert(ORDERS, "3|0|1|new").delete(ORDERS, 3).commit()).isEmpty();
    assertThat(shop.update(ORDERS, "1|2|1|new").commit()).containsExactly("new|25 > new|75");
  }

  @Test
  void aGroupWhoseSumOverflowsIsAbsentUntilItFitsAgain() {
    ShopEvents shop = new ShopEvents("MATCH (o:orders) RETURN o.status, sum(o.customer_id) AS n");
    shop.insert(ORDERS, "1|" + Long.MAX_VALUE + "|1|new").commit();
    assertThat(shop.insert(ORDERS, "2|1|1|new").commit())
        .containsExactly(
            "The query cannot evaluate a row: a number is out of range. {\"o.status\":\"new\"}",
            "-new|" + Long.MAX_VALUE);
    assertThat(shop.delete(ORDERS, 1).commit()).containsExactly("+new|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "WITH o"})
  void aJoinKeyMayHaveAnyNumberOfRows(String between) {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (o:orders) %s MATCH (o)-[:PLACED_BY]->(c) RETURN count(*), sum(o.id)"
                .formatted(between));
    Set<Integer> present = new HashSet<>();
    // Each id comes and later goes, so that the key's rows grow to 100 and back to none.
    for (int step = 0; step < 200; step++) {
      int id = step * (step < 100 ? 1 : 37) % 100;
      if (present.add(id)) {
        shop.insert(ORDERS, id + "|7|1|a");
      } else {
        present.remove(id);
        shop.delete(ORDERS, id);
      }
      String joined = present.size() + "|" + present.stream().mapToInt(i -> i).sum();
      List<String> expected = present.isEmpty() ? List.of() : List.of("0|0 > " + joined);
      assertThat(shop.insert(CUSTOMERS, "7|Ada|NULL").commit()).isEqualTo(expected);
      shop.delete(CUSTOMERS, 7).commit();
    }
  }

  @Test
  void anEditedQueryDiffersFromTheOldOneByIdentityAndByColumnName() {
    ShopEvents old =
        new ShopEvents(
            "MATCH (o:orders)-[:PLACED_BY]->(c) WHERE o.id < 3 RETURN c.name, o.id, o.status");
    ShopEvents edited =
        old.successor(
            "MATCH (c:customers)<-[:PLACED_BY]-(o) WHERE o.id > 1 RETURN o.id, c.name, o.total");
    for (ShopEvents shop : List.of(old, edited)) {
      shop.insert(CUSTOMERS, "7|Ada|NULL");
      shop.insert(ORDERS, "1|7|10|a")
          .insert(ORDERS, "2|7|20|a")
          .insert(ORDERS, "3|7|30|a")
          .commit();
    }
    ResultRecorder difference = new ResultRecorder();
    edited.query().differenceFrom(old.restart().running.former(), difference);
    assertThat(difference.lines())
        .startsWith("-1|Ada|?")
        .containsOnly("-1|Ada|?", "2|Ada|? > 2|Ada|20", "+3|Ada|30");
  }

  @Test
  void aDeclaredJoinReachesAcrossSources() {
    Relation remote =
        new Relation("crm", "public", "customers", CUSTOMERS.columns(), List.of(0), false);
    DeclaredJoin join =
        new DeclaredJoin(
            "BY",
            List.of(
                new DeclaredJoin.Key("orders", "customer_id"),
                new DeclaredJoin.Key("crm.public.customers", "id")));
    String text = "MATCH (o:orders)<-[:BY]-(c) RETURN o.id, c.name";
    QuerySettings settings =
        new QuerySettings(
            "q",
            text,
            "cypher",
            List.of(SourceRef.of("shop"), SourceRef.of("crm")),
            List.of(join),
            null,
            null);
    ShopEvents shop =
        new ShopEvents(Query.compile(settings, List.of(ORDERS, CUSTOMERS, remote), List.of()));
    assertThat(shop.insert(ORDERS, "1|7|1|a").insert(CUSTOMERS, "7|Local|NULL").commit()).isEmpty();
    assertThat(shop.restart().insert(remote, "7|Remote|NULL").commit())
        .containsExactly("+1|Remote");
    assertThat(shop.query().tables()).containsExactly(ORDERS, remote);
    assertThat(QueryCompatibility.isCurrent(shop.query().definition(), settings)).isTrue();
    assertThat(
            QueryCompatibility.isCurrent(
                shop.query().definition(), RestartableQuery.settings(text, join)))
        .isFalse();
    assertThat(QueryCompatibility.isCurrent("{\"version\":0}", settings)).isFalse();
  }

  @Test
  void aColumnKeepsItsTypeAndAComputedValueGetsOne() {
    Query query =
        new ShopEvents(
                """
                MATCH (o:orders)-[:PLACED_BY]->(c)
                RETURN o.total, o.total * 2 AS twice, o.id / 2 AS half, o.id > 1 AS late, c,
                  c.seen + duration('P1D') AS next, c.seen - c.seen AS gap, [o.id, 'x'] AS mixed,
                  null AS nothing, avg(o.id), collect(o.status)
                """)
            .query();
    assertThat(query.result().columns().stream().map(c -> c.name() + " " + c.type().name()))
        .containsExactly(
            "total numeric(10,2)",
            "twice numeric",
            "half bigint",
            "late boolean",
            "c jsonb",
            "next timestamp with time zone",
            "gap interval",
            "mixed jsonb",
            "nothing text",
            "avg(o.id) numeric",
            "collect(o.status) text[]");
  }

  @Test
  void explainShowsThePlanAndWhatIsKept() {
    ShopEvents shop =
        new ShopEvents(
            """
            MATCH (o:orders), (c:customers) WHERE c.id = o.customer_id AND o.status <> 'void'
            RETURN c.name, sum(o.total) AS spend ORDER BY spend DESC LIMIT 10
            """);
    assertThat(
            shop.query()
                .explain(
                    (table, columns, distinct) ->
                        Optional.of(new SizeEstimate(distinct ? 1000 : 1_000_000, 20))))
        .isEqualTo(
            """
            Top 10 by spend DESC
              Return name, spend
                Aggregate sum(o.total) by c.name
                  Join, indexed, on c.id = o.customer_id
                    Scan public.customers AS c
                    Partial aggregate by customer_id
                      Scan public.orders AS o where o.status <> 'void'
            Keeps of public.orders: id, status, customer_id, total
              Why: the table does not send old values. Under REPLICA IDENTITY FULL no row would be kept
              Size: up to about 1,000,000 rows, 99 MB
            Keeps of public.customers: id, name
              Why: the table does not send old values
              Size: up to about 1,000,000 rows, 99 MB
            Keeps sums of public.orders by customer_id
              Why: the join then needs no index of its rows
              Size: up to about 1,000 rows, 351 KB
            Keeps an index of public.customers
              Why: a change on the other side of its join must find its matches
              Size: up to about 1,000,000 rows, 85 MB
            Keeps the groups
              Why: a change then touches only its own
              Size: about 300 bytes for each group
            Keeps all rows of the ranking, in order
              Why: any may come to be among the first
              Size: one entry for each row
            """);
  }

  static void assertFault(Runnable action, Fault.Kind kind, String... parts) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(Fault.class, fault -> assertThat(fault.kind()).isEqualTo(kind))
        .hasMessageContainingAll(parts);
  }
}
