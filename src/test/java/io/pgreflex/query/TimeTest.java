package io.pgreflex.query;

import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static io.pgreflex.query.ShopEvents.micros;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTest {
  private static final String UNPAID =
      "MATCH (o:orders) WHERE drasi.trueFor(o.status = 'unpaid', duration({minutes: 15})) RETURN o.id";

  @Test
  void anOrderUnpaidForFifteenMinutesFiresOnceWithNoFurtherWriteAndAcrossRestarts() {
    ShopEvents shop = new ShopEvents(UNPAID);
    assertThat(
            shop.at("12:00").insert(ORDERS, "1|7|5|unpaid").insert(ORDERS, "2|7|5|paid").commit())
        .isEmpty();
    assertThat(shop.restart().query().nextWake()).hasValue(micros("12:15"));
    assertThat(shop.query().rows()).isEqualTo(1);
    assertThat(shop.at("12:14").commit()).isEmpty();
    assertThat(shop.restart().at("12:15").commit()).containsExactly("+1");
    assertThat(shop.restart().at("12:16").commit()).isEmpty();
    assertThat(shop.query().nextWake()).isEmpty();
    assertThat(shop.result()).containsExactly("+1");
    assertThat(shop.update(ORDERS, "1|7|5|paid").commit()).containsExactly("-1");
  }

  @Test
  void aResyncKeepsTheWaitsOfRowsThatStillMeetTheCondition() {
    ShopEvents old = new ShopEvents(UNPAID);
    old.at("12:00").insert(ORDERS, "1|7|5|unpaid").insert(ORDERS, "2|7|5|unpaid").commit();
    old.at("12:10").insert(ORDERS, "3|7|5|unpaid").commit();
    ShopEvents shop = old.restart().successor("\n" + UNPAID).at("12:20");
    shop.query().setReading(true);
    shop.insert(ORDERS, "1|7|5|unpaid").insert(ORDERS, "2|7|5|paid").insert(ORDERS, "3|7|5|unpaid");
    assertThat(shop.insert(ORDERS, "4|7|5|unpaid").commit()).containsExactly("+1");
    shop.query().setReading(false);
    assertThat(shop.at("12:21").update(ORDERS, "2|7|5|unpaid").commit()).isEmpty();
    assertThat(shop.restart().at("12:25").commit()).containsExactly("+3");
    assertThat(shop.at("12:35").commit()).containsExactly("+4");
    assertThat(shop.at("12:36").commit()).containsExactly("+2");
  }

  @Test
  void onlyACommittedBreakStartsTheWaitAgain() {
    ShopEvents shop = new ShopEvents(UNPAID + ", o.total");
    shop.at("12:00").insert(ORDERS, "1|7|5|unpaid").commit();
    shop.at("12:05").update(ORDERS, "1|7|5|paid").update(ORDERS, "1|7|6|unpaid").commit();
    assertThat(shop.query().nextWake()).hasValue(micros("12:15"));
    shop.at("12:06").update(ORDERS, "1|7|6|paid").commit();
    assertThat(shop.query().nextWake()).isEmpty();
    shop.at("12:07").update(ORDERS, "1|7|6|unpaid").commit();
    assertThat(shop.query().nextWake()).hasValue(micros("12:22"));
  }

  @Test
  void theClockNeverStepsBackNotEvenAcrossARestart() {
    ShopEvents shop = new ShopEvents("MATCH (o:orders) RETURN o.id, drasi.changeDateTime(o) AS at");
    shop.at("12:30").insert(ORDERS, "1|7|5|new").commit();
    assertThat(shop.restart().at("12:10").insert(ORDERS, "2|7|5|new").commit())
        .containsExactly("+2|2030-01-01 12:30:00+00");
    assertThat(shop.at("12:40").update(ORDERS, "1|7|5|paid").commit())
        .containsExactly("1|2030-01-01 12:30:00+00 > 1|2030-01-01 12:40:00+00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"trueLater", "trueUntil"})
  void aConditionIsLookedAtWhenItsTimeHasCome(String function) {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (c:customers) WHERE drasi.%s(c.name <> 'Bo', c.seen) RETURN c.id"
                .formatted(function));
    shop.insert(CUSTOMERS, "1|Ada|2030-01-01 13:00:00+00")
        .insert(CUSTOMERS, "2|Bo|2030-01-01 12:30:00+00");
    shop.insert(CUSTOMERS, "3|Cy|infinity")
        .insert(CUSTOMERS, "4|Di|NULL")
        .insert(CUSTOMERS, "5|Ed|-infinity");
    assertThat(shop.commit()).containsExactly("+5");
    assertThat(shop.restart().query().nextWake()).hasValue(micros("13:00"));
    assertThat(shop.at("13:01").commit()).containsExactly("+1");
    assertThat(shop.restart().query().nextWake()).isEmpty();
  }

  @Test
  void aConditionOnTheClockHoldsNowOrWhenItIsLookedAtAgain() {
    ShopEvents shop =
        new ShopEvents(
            """
            MATCH (c:customers)
            WHERE drasi.trueNowOrLater(c.seen <= datetime.realtime() - duration('PT10M'), c.seen + duration('PT10M'))
            RETURN c.id
            """);
    shop.insert(CUSTOMERS, "1|Ada|2030-01-01 11:00:00+00")
        .insert(CUSTOMERS, "2|Bo|2030-01-01 11:55:00+00");
    assertThat(shop.commit()).containsExactly("+1");
    assertThat(shop.restart().at("12:05").commit()).containsExactly("+2");
    assertThat(shop.restart().at("12:06").update(CUSTOMERS, "2|Bo|2030-01-01 12:06:00+00").commit())
        .containsExactly("-2");
    assertThat(shop.query().nextWake()).hasValue(micros("12:16"));
  }

  @Test
  void aWaitOnAnAggregateOfNoRowsStartsWithTheFirstTransaction() {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (o:orders) WITH count(*) AS n WHERE drasi.trueFor(n = 0, duration('PT5M')) RETURN n");
    assertThat(shop.restart().result()).isEmpty();
    assertThat(shop.at("12:00").commit()).isEmpty();
    assertThat(shop.restart().at("12:05").commit()).containsExactly("+0");
  }

  @Test
  void aPreviousValueIsSeenThoughTheRowDidNotMatchThen() {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (o:orders) WHERE o.status = 'paid' AND drasi.previousDistinctValue(o.status) = 'late' RETURN o.id, o.total");
    shop.insert(ORDERS, "1|7|5|late").insert(ORDERS, "2|7|5|new").commit();
    assertThat(shop.restart().update(ORDERS, "1|7|5|paid").update(ORDERS, "2|7|5|paid").commit())
        .containsExactly("+1|5");
    assertThat(shop.restart().update(ORDERS, "1|7|6|paid").commit()).containsExactly("1|5 > 1|6");
  }

  @Test
  void aPreviousValueIsThatBeforeTheLastTransactionThatChangedTheRow() {
    ShopEvents shop =
        new ShopEvents(
            "MATCH (o:orders) RETURN o.status, o.total, drasi.previousValue(o.total, 0) AS was");
    assertThat(shop.insert(ORDERS, "1|7|5.00|new").commit()).containsExactly("+new|5.00|0");
    shop.update(ORDERS, "1|7|6.00|new").update(ORDERS, "1|7|NULL|new");
    assertThat(shop.commit()).containsExactly("new|5.00|0 > new|NULL|5.00");
    assertThat(shop.restart().update(ORDERS, "1|7|NULL|paid").commit())
        .containsExactly("new|NULL|5.00 > paid|NULL|NULL");
    shop.delete(ORDERS, 1).commit();
    assertThat(shop.restart().insert(ORDERS, "1|7|9.00|new").commit())
        .containsExactly("+new|9.00|0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WHERE drasi.trueFor(o.total > 2, duration({minutes: 20 / o.customer_id})) RETURN o.id, drasi.previousValue(o.total)",
        "WITH o.customer_id AS c, sum(o.total) AS s RETURN c, drasi.trueFor(s > 4, duration('PT3M')), drasi.previousDistinctValue(s)",
        "WHERE drasi.trueNowOrLater(datetime().minute % 2 = 0, drasi.changeDateTime(o) + duration('PT4M')) RETURN o.id LIMIT 3",
        "WHERE NOT EXISTS { (p:orders {id: o.customer_id}) WHERE drasi.trueFor(p.total < 3, duration('PT2M')) } RETURN collect(o.id)"
      })
  void restartsChangeNothingThatIsEmittedWhateverTheCommitTimes(String rest) {
    ShopEvents steady = new ShopEvents("MATCH (o:orders) " + rest);
    ShopEvents restarted =
        new ShopEvents(
            RestartableQuery.empty(Query.restore("q", steady.query().definition(), null)));
    Random random = new Random(1);
    int emitted = 0;
    for (int minute = 5; minute < 600; minute++) {
      String time = LocalTime.MIDNIGHT.plusMinutes(minute - random.nextInt(5)).toString();
      int id = random.nextInt(8);
      String row = id + "|" + random.nextInt(4) + "|" + random.nextInt(6) + "|new";
      int action = random.nextInt(6);
      for (ShopEvents shop : List.of(steady.at(time), restarted.at(time))) {
        if (action == 0) {
          shop.delete(ORDERS, id);
        } else if (action < 4) {
          shop.update(ORDERS, row);
        }
      }
      List<String> lines = steady.commit();
      assertThat(restarted.commit()).as(time).isEqualTo(lines);
      if (random.nextInt(6) == 0) {
        restarted.restart();
      }
      assertThat(restarted.query().nextWake()).as(time).isEqualTo(steady.query().nextWake());
      emitted += lines.size();
    }
    assertThat(emitted).isGreaterThan(100);
  }
}
