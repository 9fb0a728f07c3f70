package io.pgreflex.query;

import static io.pgreflex.query.QueryTest.assertFault;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the language refuses, and what it does beyond or unlike the TCK. */
class LanguageTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          MATCH (o:orders) => line 1, column 17: The query ends too early
          MATCH (o:orders) WHERE o.id > > 1 RETURN o.id => line 1, column 31: ">" is not expected
          MATCH (o:orders) SET o.id = 1 RETURN o.id => column 18: SET is not supported
          MATCH (o:orders) RETURN o.id UNION MATCH (p:orders) RETURN p.id => column 30: UNION is not supported
          SELECT * FROM orders => Queries are in Cypher
          MATCH (o:orders) WHERE o.id = $id RETURN o.id => column 31: Parameters are not supported
          MATCH (o:orders) RETURN 'x => column 25: This quote is never closed
          MATCH (a:t)-[:R*1..3]->(b:t) RETURN a.id => column 12: Paths of variable length
          MATCH (a:t)-->(b:t) RETURN a.id => column 12: A relationship needs the name
          MATCH (o) RETURN o.id => column 7: This node needs the name of a table
          MATCH (order:orders) RETURN ordr.id => column 29: There is no variable ordr here. Did you mean order?
          MATCH (o:orders)-[r:R]->(c) RETURN count(r) => column 42: r is a relationship, which only joins two rows
          MATCH (o:orders) RETURN toUper(o.id) => There is no function touper(). Did you mean toupper?
          MATCH (o:orders) RETURN left(o.id) => left() takes 2 arguments
          MATCH (o:orders) WHERE count(*) > 1 RETURN o.id => column 24: An aggregate belongs
          MATCH (o:orders) RETURN o.id + count(*) => Next to an aggregate
          MATCH (o:orders), (c:customers) RETURN o.id, c.id => column 46: There are two items named id
          MATCH (o:orders) RETURN o.id LIMIT o.id => SKIP and LIMIT take a constant
          MATCH (o:orders) WHERE o.at < datetime() RETURN o.id => column 31: The result would not follow the clock
          MATCH (o:orders) RETURN rand() => A random value
          MATCH (o:orders) WHERE o.at > date('2030-13-01') RETURN o.id => column 31: This cannot be computed
          MATCH (o:orders) WHERE o.s =~ '(' RETURN o.id => This cannot be computed
          MATCH (o:orders) RETURN [x IN o.l | drasi.previousValue(x)] => This cannot use the variable of a loop
          """)
  void aMistakeInTheTextIsRefusedWithItsPlaceBeforeThereIsADatabase(String text, String message) {
    assertRefused(text, message);
  }

  @Test
  void sizeAndNestingHaveLimits() {
    assertRefused(
        "RETURN\n" + "(".repeat(9000) + "1", "line 2, column 51: Brackets and CASE may be nested");
    assertRefused("RETURN " + "NOT ".repeat(9000) + "true", "more than 200 levels");
    assertRefused("RETURN 1" + "+1".repeat(9000), "more than 200 levels");
    assertRefused("RETURN " + "CASE WHEN ".repeat(5000), "nested");
    assertRefused("RETURN '" + "x".repeat(70_000) + "'", "at most 65536 characters");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          MATCH (o:Order) RETURN o.id => Query q, line 1, column 7: There is no table Order among those of shop. Did you mean orders?
          MATCH (o:orders) RETURN o.totl => column 25: public.orders has no column totl. Did you mean total?
          MATCH (o:orders)-[:OF]->(c) RETURN o.id => There is no join or foreign key called OF. Choose from: PLACED_BY.
          MATCH (o:orders)-[:PLACED_BY]->(p:orders) RETURN o.id => PLACED_BY relates public.orders and public.customers
          MATCH (c:customers) WHERE c.seen > '2030-01-01' RETURN c.id => timestamp with time zone cannot be compared with text
          MATCH (o:orders) WHERE o.id IN ['1'] RETURN o.id => bigint cannot be compared with text
          MATCH (o:orders) WHERE o.total RETURN o.id => This must be a condition
          MATCH (o:orders) RETURN sum(o.status) => sum() takes numbers or durations, not text
          MATCH (o:orders) RETURN o.status.length => text has no .length
          """)
  void aMistakeAboutTheTablesIsRefusedAtTheStart(String text, String message) {
    QuerySettings settings = RestartableQuery.settings(text);
    assertFault(() -> new ShopEvents(settings), Fault.Kind.CONFIG, message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          0.1 + 0.2 => 0.3
          1e-1 + 0.2 => 0.30000000000000004
          o => {"id":1,"customer_id":null,"total":2.50,"status":"né😀w"}
          o {.id, twice: o.total * 2} => {"id":1,"twice":5.00}
          size(o.status) + substring(o.status, 2, 1) + right(o.status, 2) + left(o.status, 9) => 4😀😀wné😀w
          replace(trim('  a-b '), '-', '+') + ltrim(' c') + rtrim('d ') + toLower('E') => a+bcde
          o.status =~ '(?i)N.*' => t
          reduce(sum = 0, x IN range(1, 4) | sum + x * o.total) => 25.00
          reduce(all = null, x IN [1, 2] | CASE WHEN all IS NULL THEN 0 ELSE all + 0.5 END) => 0.5
          [abs(-o.total), ceil(o.total), floor(-o.total), round(o.total), sign(o.total), round(1250, -2)] => {2.50,3,-3,3,1,1300}
          [log(e()), cos(0), degrees(pi()), log10(1000), atan2(0, 1)] => {1,1,180,3,0}
          [toIntegerOrNull([]), toInteger('1e400x'), nullIf(1, 1), head(tail([1, 2])), last([3])] => {NULL,NULL,NULL,2,3}
          duration('P1M') > duration('P29D') => t
          date('2030-03-01') - date('2030-02-01') => P28D
          datetime('2030-06-01T12:00:00.1234567[Europe/Oslo]') => 2030-06-01 10:00:00.123456+00
          """)
  void anExpressionHasItsValue(String expression, String text) {
    ShopEvents shop = new ShopEvents("MATCH (o:orders) RETURN " + expression);
    assertThat(shop.insert(ORDERS, "1|NULL|2.50|né😀w").commit()).containsExactly("+" + text);
  }

  @Test
  void noTextIsTooLongOrTooAwkwardForARegularExpression() {
    ShopEvents shop =
        new ShopEvents("MATCH (o:orders) RETURN o.status =~ '(a|b)*', o.status =~ '(.*a){20}c'");
    assertThat(shop.insert(ORDERS, "1|7|1|" + "ab".repeat(25_000)).commit())
        .containsExactly("+t|f");
  }

  @Test
  void aTableOrAColumnMayBeCalledAnything() {
    Relation table =
        ShopEvents.table(
            "match",
            new ColumnDefinition("from", ExpressionTypes.INTEGER),
            new ColumnDefinition("null", ColumnType.TEXT),
            new ColumnDefinition("a `b`", ColumnType.TEXT));
    QuerySettings settings =
        RestartableQuery.settings(
            "match (end:match) // all\nreturn end.from, end.null AS order, end.`a ``b```;");
    ShopEvents shop = new ShopEvents(Query.compile(settings, List.of(table), List.of()));
    assertThat(shop.insert(table, "1|x|y").commit()).containsExactly("+1|x|y");
    assertThat(shop.query().result().columns())
        .extracting(ColumnDefinition::name)
        .containsExactly("from", "order", "a `b`");
  }

  @Test
  void equalValuesThatAreWrittenDifferentlyAreOneGroupWhoseTextDoesNotDependOnHistory() {
    ShopEvents shop =
        new ShopEvents("MATCH (o:orders) RETURN o.total, count(*), sum(DISTINCT o.total)");
    assertThat(shop.insert(ORDERS, "1|7|1.00|a").insert(ORDERS, "2|7|1.0|a").commit())
        .containsExactly("+1.0|2|1.0");
    assertThat(shop.delete(ORDERS, 2).commit()).containsExactly("1.0|2|1.0 > 1.00|1|1.00");
  }

  @Test
  void aSumForgetsAHugeFloatOrANaNThatLeaves() {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (o:orders) RETURN sum(toFloat(o.total)), avg(duration({days: o.id}))");
    shop.insert(ORDERS, "1|7|0.1|a")
        .insert(ORDERS, "2|7|1" + "0".repeat(30) + "|a")
        .insert(ORDERS, "6|7|NaN|a")
        .commit();
    assertThat(shop.delete(ORDERS, 6).delete(ORDERS, 2).commit())
        .containsExactly("NaN|P3D > 0.1|P1D");
  }

  private static void assertRefused(String text, String message) {
    assertThatThrownBy(() -> RestartableQuery.settings(text))
        .isInstanceOfSatisfying(
            BadSetting.class, bad -> assertThat(bad.path()).containsExactly("query"))
        .hasMessageContaining(message);
  }
}
