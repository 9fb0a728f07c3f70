package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Orders are joined to their customers and summed into a table, by pgreflex and by Flink. The load
 * is the customers, the orders, and three updates for every ten orders.
 *
 * @param wholeOldRows whether the tables have REPLICA IDENTITY FULL, which Flink needs
 */
record JoinSum(long orders, boolean wholeOldRows) implements Load {
  static final String TABLE = "bought";
  static final Pgreflex HOST =
      Pgreflex.stock("join-sum", CustomerTotals.finishIn(TABLE))
          .warmedBy((host, stage) -> new CustomerTotals(stage, TABLE).awaitTable(host));

  private static final int PER_COMMIT = 100;
  // At about 110 bytes a stored row, three million orders are ten times this.
  private static final int STATE_MB = 32;
  // The order's id, but from both tables. Flink otherwise sums before the join, and stores no
  // order.
  private static final String JOINED_ID = "o.id + c.id - o.customer_id";
  private static final MemoryCap CAP = MemoryCap.ofMegabytes(768);

  static List<Figure> inHeap(Track track, long orders) throws Exception {
    Flink flink = new Flink("o.id", "hashmap", 128, MemoryCap.NONE);
    return compare("Join and sum into a table", 3, track, orders, HOST, flink);
  }

  static List<Figure> onDisk(Track track, long orders) throws Exception {
    System.err.printf("  %d MB for the state, in %s%n", STATE_MB, CAP);
    Path config = Benchmark.ROOT.resolve("src/bench/driver/target/join-sum-disk.yaml");
    String limit = "    memoryLimitMb: " + STATE_MB + "\n";
    String yaml = Files.readString(HOST.config()).replace("sum(o.id)", "sum(" + JOINED_ID + ")");
    Files.writeString(config, yaml.replace("    joins:", limit + "    joins:"));
    Flink flink = new Flink(JOINED_ID, "rocksdb", STATE_MB, CAP);
    return compare(
        "Join and sum with state on disk", 2, track, orders, CAP.on(HOST.reading(config)), flink);
  }

  private static List<Figure> compare(
      String name, double goal, Track track, long orders, Pgreflex host, Flink flink)
      throws Exception {
    Outcome keysOnly = track.alone(new JoinSum(orders, false), host);
    Race whole = track.drain(new JoinSum(orders, true), host, flink);
    Race usual = new Race(keysOnly, whole.peer(), whole.theirs());
    return List.of(
        usual.rate(name, atLeast(goal)),
        whole.rate(name + ", both with REPLICA IDENTITY FULL", atLeast(goal)),
        usual.compare(name + ": peak RSS", "MB", Outcome::peakMegabytes, atMost(1)));
  }

  /** The customers come through the log too, so that neither contender needs a snapshot. */
  @Override
  public void prepare(Stage stage) throws Exception {
    stage.source().run("CREATE TEMP TABLE later AS TABLE customers", "TRUNCATE customers");
    if (wholeOldRows) {
      stage
          .source()
          .run(
              "ALTER TABLE orders REPLICA IDENTITY FULL; ALTER TABLE customers REPLICA IDENTITY FULL");
    }
  }

  @Override
  public Written writeTo(Database source) throws Exception {
    source.run("INSERT INTO customers TABLE later", CustomerTotals.ADD_MARK);
    Orders.inserts(orders, PER_COMMIT).writer().write(source);
    Orders.updates(orders * 3 / 10, PER_COMMIT).writer().write(source);
    return Written.soFar(source);
  }
}
