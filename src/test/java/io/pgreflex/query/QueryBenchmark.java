package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Measures the engine alone, in one thread. docs/queries.md says how to run it. */
final class QueryBenchmark {
  private static final int TRANSACTION = 100;
  private static final int BATCH = 1000;
  private static final int SAVE_EVERY = 200_000;
  private static final int UPDATES = 1_000_000;
  private static final Map<String, String> QUERIES =
      new TreeMap<>(
          Map.of(
              "filter",
                  "MATCH (o:orders) WHERE o.total > 990 RETURN o.id, o.customer_id, o.total, o.status",
              "join",
                  "MATCH (o:orders)-[:PLACED_BY]->(c) RETURN c.id, c.name, count(*), sum(o.total)"));

  private final Random random = new Random(1);
  private final Running running;
  private final int orders;
  private final int customers;
  private final Commit commit = new Commit("shop", 0, 0, 1);
  static final Output DISCARD =
      new Output() {
        @Override
        public void change(Operation operation, UUID identity, Tuple before, Tuple after) {}

        @Override
        public void failure(UUID identity, String reason, Event cause) {}
      };

  private QueryBenchmark(String text, int customers, int orders) {
    running = new Shop(text).running;
    this.orders = orders;
    this.customers = customers;
  }

  /** Takes the name of a query, a number of customers, and then numbers of orders. */
  public static void main(String[] args) {
    System.out.println(
        "query   orders   insert µs  update µs  kept rows  heap B/row  estimate  saved B/row  load s");
    String text = QUERIES.get(args[0]);
    int customers = Integer.parseInt(args[1]);
    new QueryBenchmark(text, 10_000, 100_000).run();
    for (String orders : List.of(args).subList(2, args.length)) {
      System.out.printf(
          "%-6s %8s %s%n",
          args[0], orders, new QueryBenchmark(text, customers, Integer.parseInt(orders)).run());
    }
  }

  private String run() {
    long empty = heap();
    feed(customers, id -> event(Shop.CUSTOMERS, Operation.INSERT, "" + id, "Customer " + id, null));
    double insert = feed(orders, id -> order(Operation.INSERT, id));
    long rows = running.query().rows();
    long saved = running.storedBytes();
    long held = heap() - empty - saved;
    long estimate = running.query().bytes();
    long start = System.nanoTime();
    running.restart();
    double load = (System.nanoTime() - start) / 1e9;
    System.gc();
    double update = feed(UPDATES, i -> order(Operation.UPDATE, random.nextInt(orders)));
    return "%10.2f %10.2f %10d %11d %9d %12d %7.1f"
        .formatted(insert, update, rows, held / rows, estimate / rows, saved / rows, load);
  }

  /** Microseconds for each event, with commits and saves but without making the events. */
  private double feed(int count, IntFunction<Event> events) {
    long nanos = 0;
    for (int done = BATCH; done <= count; done += BATCH) {
      List<Event> batch = IntStream.range(done - BATCH, done).mapToObj(events).toList();
      long start = System.nanoTime();
      for (int i = 0; i < BATCH; i++) {
        running.query().accept(batch.get(i));
        if ((i + 1) % TRANSACTION == 0) {
          running.query().commit(commit, DISCARD);
        }
      }
      if (done % SAVE_EVERY == 0 || done == count) {
        running.save();
      }
      nanos += System.nanoTime() - start;
    }
    return nanos / 1e3 / count;
  }

  private Event order(Operation operation, int id) {
    String total = BigDecimal.valueOf(random.nextInt(100_000), 2).toString();
    return event(
        Shop.ORDERS,
        operation,
        "" + id,
        "" + new SplittableRandom(id).nextInt(customers),
        total,
        "shipped");
  }

  private Event event(Relation table, Operation operation, String... values) {
    return new Event(commit, 0, table, operation, null, Tuple.of(values), 0);
  }

  private static long heap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
