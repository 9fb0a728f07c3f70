package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.time.Instant;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** What a join's stored rows cost: for each change, in memory, and when a host has to load them. */
record StoredJoin(Stage stage) {
  private static final Pgreflex HOST = Pgreflex.withHandlers("join");
  private static final Orders ONE_CHANGE = Orders.updates(1, 1);
  private static final String SAVED =
      "SELECT sum(pg_total_relation_size(oid)) FROM pg_class"
          + " WHERE relnamespace = 'pgreflex'::regnamespace AND relkind = 'r'";

  /**
   * @param heap the bytes of live objects
   * @param saved the bytes of the state's tables
   */
  private record Loaded(Outcome outcome, long heap, long saved) {}

  static List<Figure> run(Track track, long rows) throws Exception {
    Load updates = Orders.updates(rows, 100);
    Loaded small;
    try (Stage stage = track.stage()) {
      small = new StoredJoin(stage).load(rows, updates);
    }
    try (Stage stage = track.stage()) {
      StoredJoin join = new StoredJoin(stage);
      Loaded large = join.load(10 * rows, updates);
      Race race = new Race(large.outcome, "a tenth of the state", small.outcome);
      double more = 9.0 * rows;
      return List.of(
          race.compare("Cost of a change to the join", "us", o -> 1e6 / o.rate(), atMost(1.5)),
          Figure.alone("Heap for each stored row", "B", (large.heap - small.heap) / more),
          Figure.alone("Saved for each stored row", "B", (large.saved - small.saved) / more),
          Figure.alone("Restart with that state", "s", large.outcome.startSeconds()),
          Figure.alone("The same without the local cache", "s", join.restartWithoutCache()),
          Figure.alone("A standby's takeover with that state", "s", join.takeOver()));
    }
  }

  /** pgreflex reads existing orders into the query, is stopped, and then catches up with a load. */
  private Loaded load(long orders, Load load) throws Exception {
    Orders.inserts(orders, orders).writeTo(stage.source());
    try (Child first = HOST.start(stage, 1)) {
      awaitLoaded(first);
      Pgreflex.letWriteCache();
    }
    long saved = stage.source().number(SAVED);
    Written written = load.writeTo(stage.source());
    stage.settle();
    try (Child second = HOST.start(stage, written.rows())) {
      return new Loaded(Finish.tally(second, stage, written), second.liveHeapBytes(), saved);
    }
  }

  private double restartWithoutCache() throws Exception {
    FileUtils.deleteDirectory(stage.cache().toFile());
    return Track.catchUp(HOST, stage, ONE_CHANGE.writeTo(stage.source())).startSeconds();
  }

  /** The standby has a folder of its own, as on another machine. */
  private double takeOver() throws Exception {
    Stage other =
        new Stage(
            stage.source(), stage.target(), stage.folder().resolve("standby"), Stage.freePort());
    FileUtils.forceMkdir(other.folder().toFile());
    try (Child active = HOST.start(stage, 1)) {
      awaitLoaded(active);
      try (Child standby = HOST.start(other, 1)) {
        standby.await(
            "the standby", () -> Pgreflex.status(other, "GET", "/q/health/group/connected") == 200);
        Pgreflex.letWriteCache();
        Instant stopped = Instant.now();
        active.close();
        stage.source().run("UPDATE orders SET quantity = quantity + 1 WHERE id = 1");
        return Finish.tally(standby, stage, new Written(1, 1)).startSeconds()
            - CustomerTotals.seconds(standby.started(), stopped);
      }
    }
  }

  /** Once a later change has come through, the query has all the rows. */
  private void awaitLoaded(Child host) throws Exception {
    Pgreflex.awaitReady(host, stage);
    Finish.tally(host, stage, ONE_CHANGE.writeTo(stage.source()));
  }
}
