package io.pgreflex.query;

import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Commit;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query with little memory against its twin with enough, and what becomes of its cache. */
class StateOnDiskTest {
  private static final String LIST = "MATCH (o:orders) RETURN o.id, o.status";

  @Test
  void aJoinWithEveryKindOfStateEmitsTheSameAsInTheHeap() {
    compare(
"""
MATCH (o:orders)-[:PLACED_BY]->(c) WHERE drasi.trueFor(o.total > 99, duration('PT1M'))
RETURN o.id % 60 AS g, max(c.name), sum(o.total) AS s, count(DISTINCT o.status) ORDER BY s SKIP 3 LIMIT 50""",
        40);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "MATCH (o:orders)-[:PLACED_BY]->(c) RETURN o.id, c.name, o.total",
        "MATCH (c:customers) OPTIONAL MATCH (o:orders)-[:PLACED_BY]->(c) RETURN c.name, min(o.total), max(o.status), count(DISTINCT o.total), size(collect(o.id))",
        "MATCH (o:orders)-[:PLACED_BY]->(c) RETURN o.status, c.name, sum(o.total) AS s ORDER BY s SKIP 70 LIMIT 90",
        "MATCH (o:orders) WHERE drasi.trueFor(o.total > 300, duration({minutes: o.id % 7})) RETURN o.id, drasi.previousValue(o.status), 1 / (o.id % 5)"
      })
  void itEmitsTheSameChangesInTheSameOrder(String text) {
    compare(text, 300);
  }

  private static void compare(String text, int writes) {
    ShopEvents roomy = new ShopEvents(text);
    ShopEvents small =
        new ShopEvents(
            RestartableQuery.empty(Query.restore("q", roomy.query().definition(), 0)), 0);
    Random random = new Random(1);
    int emitted = 0;
    try (small.running) {
      for (int round = 1; round <= 12; round++) {
        long seed = random.nextLong();
        ResultRecorder expected = write(roomy, round, writes, new Random(seed));
        ResultRecorder actual = write(small, round, writes, new Random(seed));
        assertThat(actual.changes).isEqualTo(expected.changes);
        assertThat(actual.failures).isEqualTo(expected.failures);
        emitted += expected.changes.size();
        switch (round % 4) {
          case 0 -> small.running.restart();
          case 1 -> small.running.feedStandby();
          case 2 -> small.running.failOver();
          default -> {}
        }
        assertThat(small.query().storage().isPartlyOnDisk() || round > 9).isTrue();
        assertThat(small.query().storage().bytes()).isLessThan(2 << 20);
      }
      assertThat(small.running.result().changes)
          .containsExactlyElementsOf(roomy.running.result().changes);
    }
    assertThat(emitted).isGreaterThan(10);
  }

  @Test
  void aCacheIsReusedAsFarAsItsStampFitsAndIsPrivate() throws IOException {
    ShopEvents shop = filled();
    try (shop.running) {
      shop.restart();
      assertThat(shop.running.chunksRead).isZero();
      assertThat(Files.getPosixFilePermissions(shop.query().storage().folder().getParent()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));

      shop.delete(ORDERS, 1).commit();
      shop.running.save();
      shop.delete(ORDERS, 2).commit();
      shop.running.crash();
      assertThat(shop.running.chunksRead).isOne();
      assertThat(shop.result()).hasSize(1999).contains("+2|s").doesNotContain("+1|s");
    }
  }

  @Test
  void theCacheOfAnotherHistoryIsNotUsed() {
    ShopEvents shop = filled();
    try (shop.running) {
      shop.running.save();
      Query other = shop.running.load();
      shop.delete(ORDERS, 1).commit();
      // Its savepoint gets into its cache, but is never stored.
      var unused = shop.query().persistence().save();
      shop.query().close();
      try (other) {
        new ShopEvents(other).delete(ORDERS, 2).commit();
        StateDelta stored = other.persistence().save();
        shop.running.put(stored.firstNumber(), stored.chunks().get(0));
        other.persistence().abandon();
      }
      shop.running.crash();
      assertThat(shop.result()).hasSize(1999).contains("+1|s").doesNotContain("+2|s");
    }
  }

  @Test
  void aDamagedCacheNeverGivesAWrongResult() {
    ShopEvents shop = filled();
    List<String> result = shop.result();
    Random random = new Random(1);
    try (shop.running) {
      for (int i = 0; i < 6; i++) {
        shop.running.restart(folder -> CacheDamage.cutAFile(folder, random));
        assertThat(shop.result()).isEqualTo(result);
      }
      assertThat(shop.running.chunksRead).isPositive();

      shop.running.restart(folder -> FileUtils.deleteQuietly(folder.toFile()));
      shop.running.restart(CacheDamage::flipBytes);
      assertThatThrownBy(shop::result)
          .isInstanceOfSatisfying(
              Fault.class, fault -> assertThat(fault.kind()).isEqualTo(Fault.Kind.OUTAGE))
          .hasMessageContaining("rebuilt");
      shop.running.crash();
      assertThat(shop.result()).isEqualTo(result);
    }
  }

  @Test
  void aFolderThatIsDeletedBeforeItsFirstUseDoesNotStopTheQuery() throws IOException {
    ShopEvents shop = new ShopEvents(settings(LIST, 1));
    Path folder = Files.createDirectories(shop.query().storage().folder());
    try (shop.running) {
      shop.running.restart();
      FileUtils.deleteDirectory(folder.toFile());
      assertThatThrownBy(
              () -> IntStream.range(0, 20_000).forEach(id -> shop.insert(ORDERS, id + "|7|1|s")))
          .hasMessageContaining("It is rebuilt");
    }
  }

  @Test
  void theSavedFormOfALargeTransactionWaitsOnTheDisk() {
    ShopEvents shop =
        new ShopEvents(settings("MATCH (o:orders) RETURN max(size(o.status)), count(*)", 1));
    try (shop.running) {
      IntStream.range(0, 800).forEach(id -> shop.insert(ORDERS, id + "|7|1|" + "x".repeat(10_000)));
      shop.commit();
      assertThat(shop.query().storage().bytes()).isLessThan(4 << 20);
      shop.running.restart(folder -> FileUtils.deleteQuietly(folder.toFile()));
      assertThat(shop.result()).containsExactly("+10000|800");
    }
  }

  @Test
  void aTransactionThatFitsTheMemoryNeedsNoDisk() {
    ShopEvents shop = new ShopEvents(settings("MATCH (o:orders) RETURN sum(size(o.status))", 24));
    try (shop.running) {
      IntStream.range(0, 800).forEach(id -> shop.insert(ORDERS, id + "|7|1|" + "x".repeat(10_000)));
      assertThat(shop.commit()).containsExactly("0 > 8000000");
      assertThat(shop.query().storage().folder()).doesNotExist();
    }
  }

  @Test
  void wideRowsThatBeginAlikeComeInTheSameOrderFromTheDisk() {
    ShopEvents roomy = new ShopEvents("MATCH (o:orders)-[:PLACED_BY]->(c) RETURN c.name, o.id");
    ShopEvents small =
        new ShopEvents(
            RestartableQuery.empty(Query.restore("q", roomy.query().definition(), 0)), 0);
    try (small.running) {
      for (ShopEvents shop : List.of(roomy, small)) {
        shop.insert(CUSTOMERS, "7|" + "x".repeat(40_000) + "|NULL");
        IntStream.range(0, 20).forEach(id -> shop.insert(ORDERS, id + "|7|1|s"));
      }
      assertThat(small.commit()).hasSize(20).isEqualTo(roomy.commit());
      assertThat(small.restart().result()).hasSize(20);
    }
  }

  /** Customers have few and many orders. The last rounds take most of the rows away again. */
  private static ResultRecorder write(ShopEvents shop, int round, int writes, Random random) {
    shop.at("12:%02d".formatted(round));
    for (int i = 0; i < writes; i++) {
      int id = round > 9 ? writes * (round - 10) + i : random.nextInt(writes * 10 / 3);
      if (round > 9 || random.nextInt(8) == 0) {
        shop.delete(ORDERS, id);
      } else {
        shop.update(
            ORDERS,
            "%d|%d|%d.5|s%d"
                .formatted(
                    id,
                    random.nextInt(1 + random.nextInt(8)),
                    random.nextInt(900),
                    random.nextInt(200)));
      }
      if (i % (writes / 5) == 0) {
        shop.update(CUSTOMERS, random.nextInt(6) + "|n" + random.nextInt(9) + "|NULL");
      }
    }
    return shop.running.commit(
        new Commit("shop", 0, 0, ShopEvents.micros("12:%02d".formatted(round))));
  }

  private static ShopEvents filled() {
    ShopEvents shop = new ShopEvents(settings(LIST, 0));
    IntStream.range(0, 2000).forEach(id -> shop.insert(ORDERS, id + "|7|1|s"));
    shop.commit();
    return shop;
  }

  private static QuerySettings settings(String text, int megabytes) {
    return new QuerySettings(
        "q", text, null, List.of(SourceRef.of("shop")), List.of(), null, megabytes);
  }
}
