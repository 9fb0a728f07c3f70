package io.pgreflex.query;

import static io.pgreflex.query.ShopEvents.CUSTOMERS;
import static io.pgreflex.query.ShopEvents.ORDERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import java.io.File;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default memory limit, in a process of its own that has a small heap. */
class HeapTest {
  private static final List<String> QUERIES =
      List.of(
          "RETURN o.id, o.total, o.status",
          "MATCH (o)-[:PLACED_BY]->(c) MATCH (p:orders {id: o.id}) RETURN count(*)",
          "RETURN o.id, count(DISTINCT o.status), avg(toFloat(o.total)), collect(o.total)",
          "RETURN o.id, o.status ORDER BY o.total LIMIT 1",
          "WHERE drasi.trueFor(o.total > 0, duration('PT1H')) RETURN o.id",
          "RETURN 1 / (o.id - o.id)");

  // Each is given one row with a text of 1 MB, and computes far more from it.
  private static final List<String> LARGE_VALUES =
      List.of(
          "RETURN size(replace(o.status, 'x', '" + "y".repeat(100) + "'))",
          "RETURN size(split(o.status, ''))",
          "RETURN size([i IN range(1, 100) | toUpper(o.status)])",
          "RETURN size(reduce(s = o.status, i IN range(1, 6) | s + s))",
          "RETURN reduce(l = [o.id], i IN range(1, 40) | [l, l])",
          "UNWIND range(o.id, 900000) AS i RETURN count(*)",
          "UNWIND range(o.id, 100) AS i RETURN collect(o.status)",
          "WHERE o.status =~ toString(o.id) + '((a{1000}){1000}){1000}' RETURN o.id",
          IntStream.range(0, 100)
              .mapToObj(i -> "o.status AS c" + i)
              .collect(joining(", ", "RETURN ", "")));
  private static final ResultListener DISCARD =
      new ResultListener() {
        @Override
        public void change(Operation operation, UUID identity, Tuple before, Tuple after) {}

        @Override
        public void failure(UUID identity, String reason, Event cause) {}
      };

  @Test
  @Tag("long")
  void everyKindOfStateOutgrowsTheHeapAndEveryLargeValueStopsItsQueryBeforeItIsFull()
      throws Exception {
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process process =
        new ProcessBuilder(
                java, "-Xmx32m", "-XX:+UseSerialGC", "-cp", classPath(), HeapTest.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    assertThat(output.lines().filter(line -> line.equals("on disk: true")))
        .as(output)
        .hasSameSizeAs(QUERIES);
    assertThat(output.lines().filter(line -> line.contains("has no room for that")))
        .as(output)
        .hasSameSizeAs(LARGE_VALUES);
  }

  /** The index of each jar that the JVM opens takes heap, and the tests have hundreds. */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(
            Pattern.compile(
                    "classes$|pgreflex-|jackson|re2j|antlr|commons-|netty-common|netty-buffer|rocksdb|jboss-logging|assertj")
                .asPredicate())
        .collect(joining(File.pathSeparator));
  }

  public static void main(String[] args) {
    for (String query : LARGE_VALUES) {
      try {
        new ShopEvents("MATCH (o:orders) " + query)
            .insert(ORDERS, "1|1|1|" + "x".repeat(1 << 20))
            .commit();
      } catch (Fault e) {
        System.out.println(e.getMessage());
      }
    }
    for (String query : QUERIES) {
      ShopEvents shop = new ShopEvents("MATCH (o:orders) " + query);
      try (shop.running) {
        flood(shop);
        System.out.println("on disk: " + shop.query().storage().isPartlyOnDisk());
      }
    }
  }

  // In ever larger transactions.
  private static void flood(ShopEvents shop) {
    for (int id = 1; id <= 1 << 18; id++) {
      shop.insert(CUSTOMERS, id + "|Ada|NULL").insert(ORDERS, id + "|" + id + "|" + id + ".50|new");
      if (Integer.bitCount(id) == 1) {
        shop.query().commit(new Commit("shop", 0, 0, 1), DISCARD);
      }
    }
  }
}
