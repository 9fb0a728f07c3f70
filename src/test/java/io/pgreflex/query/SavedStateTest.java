package io.pgreflex.query;

import static io.pgreflex.query.QueryTest.assertFault;
import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.state.PackedRow;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SavedStateTest {
  private static final int MB = 1 << 20;
  private static final String TOTALS =
      "MATCH (o:orders) RETURN count(*), sum(o.total), max(size(o.status))";
  private static final String PADDING = "x".repeat(200);

  @Test
  void aQueryThatReadsNoTablesKeepsItsRowsWhenItsComparisonsChange() {
    String text = "MATCH (o:orders) RETURN o.id, o.total > 1 AS dear";
    QuerySettings settings =
        new QuerySettings("q", text, null, List.of(new SourceRef("shop")), List.of(), false, null);
    String first =
        new ShopEvents(settings).query().definition().replace("\"version\":2", "\"version\":1");
    ShopEvents old = new ShopEvents(Query.restore("q", first, null)).restart();
    old.insert(ORDERS, "1|7|2.50|new").insert(ORDERS, "2|7|NaN|new").commit();

    ResultRecorder difference = new ResultRecorder();
    Query.compile(settings, List.of(ORDERS), List.of(), old.query())
        .differenceFrom(old.running.former(), difference);

    assertThat(difference.lines()).containsExactly("2|f > 2|t");
  }

  @Test
  void nothingIsSavedUnlessSomethingThatIsKeptChanged() {
    ShopEvents shop = new ShopEvents("MATCH (o:orders) WHERE o.total > 5 RETURN o.id");
    shop.insert(ORDERS, "1|7|9|new").commit();
    assertThat(shop.running.save().chunks()).hasSize(1);
    shop.update(ORDERS, "1|8|9|paid")
        .insert(ORDERS, "2|7|1|new")
        .insert(CUSTOMERS, "7|Ada|NULL")
        .commit();
    assertThat(shop.running.save()).isEqualTo(new StateDelta(1, List.of(), 0));
  }

  @Test
  void compactionGoesSliceBySliceKeepsTheStoredSizeBoundedAndSurvivesRestarts() {
    ShopEvents shop = filled(20_000);
    assertThat(shop.running.save().chunks())
        .hasSizeGreaterThan(3)
        .allMatch(chunk -> chunk.length <= MB);
    long live = shop.running.storedBytes();
    Random random = new Random(1);
    long keepFrom = 0;
    for (int save = 1; save <= 150; save++) {
      for (int i = 0; i < 500; i++) {
        int id = random.nextInt(20_000);
        if (i % 50 == 0) {
          shop.delete(ORDERS, id);
        } else {
          shop.update(ORDERS, id + "|7|" + save + "|" + PADDING);
        }
      }
      shop.commit();
      StateDelta saved = shop.running.save();
      assertThat(saved.chunks().stream().mapToLong(chunk -> chunk.length).sum())
          .isLessThan(live / 3);
      assertThat(shop.running.storedBytes()).isLessThan(4 * live);
      if (saved.keepFrom() > keepFrom || save % 41 == 0) {
        List<String> result = shop.result();
        assertThat(shop.restart().result()).isEqualTo(result);
      }
      keepFrom = saved.keepFrom();
    }
    assertThat(keepFrom).isPositive();
  }

  @Test
  void aHugeTransactionOverFewRowsNeedsLittleMemoryAndSavesLittle() {
    ShopEvents shop =
        new ShopEvents(limited("MATCH (o:orders) RETURN o.id, o.status, count(*)", 3));
    shop.insert(ORDERS, "-1|7|1|gone").insert(ORDERS, "-2|7|1|kept").commit();
    shop.running.save();
    shop.delete(ORDERS, -1);
    for (int id = 0; id < 50_000; id++) {
      shop.insert(ORDERS, id + "|7|1|" + PADDING).delete(ORDERS, id);
    }
    assertThat(shop.commit()).containsExactly("--1|gone|1");
    assertThat(shop.restart().result()).containsExactly("+-2|kept|1");
    assertThat(shop.running.storedBytes()).isLessThan(100);
  }

  @Test
  void aRowLargerThanAChunkIsSavedWhole() {
    ShopEvents shop = filled(2);
    shop.insert(ORDERS, "5|7|1|" + "y".repeat(3 * MB)).insert(ORDERS, "6|7|1|z").commit();
    assertThat(shop.restart().result()).containsExactly("+4|4|" + 3 * MB);
  }

  @Test
  void aChunkThatIsMissingCutShortOrOfAnotherVersionMakesTheQueryStale() {
    ShopEvents shop = filled(10);
    byte[] chunk = shop.running.save().chunks().get(0);
    shop.running.put(2, chunk);
    assertFault(shop.running::load, Fault.Kind.STALE, "chunk 2");
    for (byte[] damaged : List.of(Arrays.copyOf(chunk, 50), new byte[] {99})) {
      shop.running.put(0, damaged);
      assertFault(shop.running::load, Fault.Kind.STALE, "query q cannot be read at chunk 0");
    }
  }

  // If this fails, saved state and checkpoints in the field no longer fit: raise the definition's
  // version.
  @Test
  void theSavedFormAndTheIdentitiesNeverChange() {
    String definition =
        new ShopEvents("MATCH (o:orders)-[:PLACED_BY]->(c) RETURN c.name, o.total")
            .query()
            .definition()
            .replaceFirst("[-0-9a-f]{36}", "01234567-89ab-cdef-0123-456789abcdef");
    ShopEvents shop = new ShopEvents(RestartableQuery.empty(Query.restore("q", definition, null)));
    shop.insert(ORDERS, "1|7|2.50|new").insert(CUSTOMERS, "7|Ada|NULL").commit();
    assertThat(
            HexFormat.of()
                    .formatHex(shop.running.save().chunks().get(0))
                    .replaceFirst("^02.{16}", "02-")
                + " "
                + shop.running.result().changes.get(0).identity())
        .isEqualTo(
            "02-081968e9f9a71ff690ebfabf6d71ba3c76910131013704322e35300416726253caae3454733cbe3d63b5471155013703416461 7d7518ef-3150-d49e-397e-dab2e4e0d350");
  }

  @Test
  void theSavedFormOfSumsNeverChanges() {
    Relation full = new Relation("shop", "public", "orders", ORDERS.columns(), ORDERS.key(), true);
    String definition =
        Query.compile(
                RestartableQuery.settings(
                    "MATCH (o:orders) RETURN o.status, count(*), avg(o.total * 2)"),
                List.of(full),
                List.of())
            .definition()
            .replaceFirst("[-0-9a-f]{36}", "01234567-89ab-cdef-0123-456789abcdef");
    ShopEvents shop = new ShopEvents(RestartableQuery.empty(Query.restore("q", definition, null)));
    shop.insert(full, "1|7|2.50|new").insert(full, "2|8|NaN|new").commit();
    byte[] chunk = shop.running.save().chunks().get(0);
    assertThat(PackedRow.texts(Arrays.copyOfRange(chunk, 11, chunk.length)))
        .containsExactly(null, "new", null, "2", "283297316739333688", "2", "5.00 2=1 NaN=1");
  }

  @Test
  void aRowThatJoinsNothingDoesNotFail() {
    ShopEvents shop = new ShopEvents("MATCH (o:orders)-[:PLACED_BY]->(c) RETURN sum(o.id * 2)");
    shop.insert(CUSTOMERS, "7|Ada|NULL")
        .insert(ORDERS, "1|7|1|new")
        .insert(ORDERS, Long.MAX_VALUE + "|8|1|new");
    ResultRecorder output = shop.running.commit(new Commit("shop", 0, 0, 1));
    assertThat(output.lines()).containsExactly("0 > 2");
    assertThat(output.failures).isEmpty();
  }

  @Test
  void theEstimateOfMemoryGoesBackDownWithTheRows() {
    ShopEvents shop =
        new ShopEvents(
            """
            MATCH (o:orders)-[:PLACED_BY]->(c) WHERE drasi.trueFor(o.total >= 0, duration('PT0S'))
            RETURN o.id % 900 AS g, collect(DISTINCT o.status), max(o.total), count(DISTINCT o.id) ORDER BY g LIMIT 5
            """);
    long empty = shop.query().storage().bytes();
    for (int id = 0; id < 3000; id++) {
      shop.insert(ORDERS, id + "|" + id / 3 + "|" + id + "|s" + id % 7)
          .insert(CUSTOMERS, id + "|Ada|NULL");
    }
    shop.commit();
    assertThat(shop.query().rows()).isEqualTo(6000);
    long full = shop.query().storage().bytes();
    shop.send(CUSTOMERS, Operation.TRUNCATE, null, null)
        .send(ORDERS, Operation.TRUNCATE, null, null)
        .commit();
    shop.running.save();
    assertThat(shop.query().rows()).isZero();
    assertThat(shop.query().storage().bytes() - empty).isBetween(0L, (full - empty) / 4);
  }

  private static ShopEvents filled(int rows) {
    ShopEvents shop = new ShopEvents(TOTALS);
    IntStream.range(0, rows).forEach(id -> shop.insert(ORDERS, id + "|7|1|" + PADDING));
    shop.commit();
    return shop;
  }

  private static QuerySettings limited(String text, int megabytes) {
    return new QuerySettings(
        "q", text, null, List.of(SourceRef.of("shop")), List.of(), null, megabytes);
  }
}
