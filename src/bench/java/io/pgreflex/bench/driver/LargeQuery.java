package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.CustomerTotals.seconds;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A join and an aggregate over more rows than fit in memory. Each step ends with a check. */
final class LargeQuery {
  private static final MemoryCap CAP = MemoryCap.ofMegabytes(512);
  private static final long UPDATES = 200_000;

  private final Pgreflex pgreflex = CAP.on(JoinSum.HOST);
  private final List<Figure> figures = new ArrayList<>();
  private final Stage stage;
  private final CustomerTotals totals;
  private final long rows;
  private long items;
  private double peakMegabytes;

  private LargeQuery(Stage stage, long rows) {
    this.stage = stage;
    this.rows = rows;
    totals = new CustomerTotals(stage, JoinSum.TABLE);
  }

  static List<Figure> run(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      LargeQuery query = new LargeQuery(stage, rows);
      query.fill();
      query.change();
      query.restart();
      query.note("peak RSS, capped at " + CAP, "MB", query.peakMegabytes);
      return query.figures;
    }
  }

  private void fill() throws Exception {
    stage
        .source()
        .run(CustomerTotals.ADD_MARK, "CALL place(1, " + rows + ")", "VACUUM ANALYZE orders");
    try (Child host = start()) {
      await(host, rows + 1);
      note("fill, start included", "rows/s", rows / seconds(host.started(), totals.lastWrite()));
      rest(host);
    }
  }

  private void change() throws Exception {
    stage.source().run(CustomerTotals.MOVE_MARK);
    Orders.updates(UPDATES, 100).writer().write(stage.source());
    try (Child host = start()) {
      await(host, UPDATES + 1);
      note(
          "cost of a change",
          "us",
          1e6 * seconds(totals.firstWrite(), totals.lastWrite()) / UPDATES);

      stage.source().run("UPDATE orders SET quantity = quantity + 1 WHERE id % 5 = 1");
      Instant committed = Instant.now();
      await(host, rows / 5);
      note("one UPDATE of a fifth of the rows", "s", seconds(committed, totals.lastWrite()));
      rest(host);
    }
  }

  private void restart() throws Exception {
    stage.source().run(CustomerTotals.MOVE_MARK);
    try (Child host = start()) {
      await(host, 1);
      note("restart with the cache", "s", seconds(host.started(), totals.firstWrite()));
    }
  }

  private Child start() throws Exception {
    stage.settle();
    return pgreflex.start(stage, 0);
  }

  private void await(Child host, long moreItems) throws Exception {
    items += moreItems;
    totals.await(host, items);
    peakMegabytes = Math.max(peakMegabytes, host.peakMegabytes());
  }

  private void rest(Child host) throws Exception {
    Pgreflex.letWriteCache();
    peakMegabytes = Math.max(peakMegabytes, host.peakMegabytes());
  }

  private void note(String what, String unit, double value) {
    Figure figure = Figure.alone("A large query: " + what, unit, value);
    figures.add(figure);
    // A run is long, and a later step may fail.
    System.err.printf("  %s: %.1f %s%n", what, value, unit);
  }
}
