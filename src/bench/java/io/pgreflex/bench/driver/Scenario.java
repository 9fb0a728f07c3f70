package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What is measured, against whom, and the goal for the ratio. */
enum Scenario {
  QUERY,
  HANDLER,
  SMALL_TRANSACTIONS,
  PROCEDURE,
  PROCEDURE_CONCURRENT,
  LATENCY,
  SCRIPT,
  JOIN,
  STATE,
  MIRROR,
  KAFKA,
  WEBHOOK,
  NOTIFY,
  OUTBOX,
  COPY,
  COPY_ROWS,
  COPY_LARGE,
  INSERT;

  private static final int PER_COMMIT = 100;
  private static final int LATENCY_ROWS = 30_000;

  List<Figure> run(Track track, long rows) throws Exception {
    Load inserts = Load.inserts(rows, PER_COMMIT);
    Contender counter = new Debezium("count", Finish::tally);
    Contender batches = new Debezium("procedure", Finish::copy);
    return switch (this) {
      case QUERY ->
          track
              .drain(inserts, Pgreflex.stock("query", Finish::selection), counter)
              .rate("Drain through a selective query", atLeast(4));
      case HANDLER -> handler(track.drain(inserts, Pgreflex.withHandlers("count"), counter));
      case SMALL_TRANSACTIONS ->
          track
              .drain(Load.inserts(rows / 2, 1), Pgreflex.withHandlers("count"), counter)
              .rate("Drain to a handler, one row a transaction", atLeast(2));
      case PROCEDURE ->
          track
              .drain(inserts, Pgreflex.stock("procedure", Finish::copy), batches)
              .rate("Upserting procedure", atLeast(1.6));
      case PROCEDURE_CONCURRENT ->
          track
              .drain(inserts, Pgreflex.stock("procedure", Finish::copy).concurrency(2), batches)
              .rate("Upserting procedure, concurrency 2", atLeast(2));
      case LATENCY ->
          latency(
              track.live(
                  Load.paced(Math.min(rows, LATENCY_ROWS)),
                  Pgreflex.withHandlers("latency"),
                  new Debezium("latency", Finish::tally)));
      case SCRIPT ->
          track
              .drain(inserts, Pgreflex.stock("script", Finish::tally), counter)
              .rate("Drain to a script on Node", atLeast(1));
      case JOIN ->
          track
              .drain(inserts, Pgreflex.withHandlers("join"), counter)
              .rate("Join and aggregate, against an empty drain", atLeast(1.5));
      case KAFKA -> Deliveries.toKafka(track, inserts);
      case WEBHOOK -> Deliveries.toWebhook(track, rows, PER_COMMIT);
      case NOTIFY -> Notifications.run(track, rows);
      case OUTBOX -> Writes.outbox(track, rows);
      case COPY -> Copies.file(track, rows);
      case COPY_ROWS -> Copies.rows(track, rows);
      case COPY_LARGE -> Copies.large(track, rows);
      case INSERT ->
          List.of(
              Figure.alone(
                  "The step insert, exactly once",
                  "rows/s",
                  track.alone(inserts, Pgreflex.stock("insert", Finish::copy)).rate()));
      case STATE -> state(track, rows / 2);
      case MIRROR ->
          track
              .drain(inserts, Pgreflex.stock("mirror", Finish::copy), new Subscription())
              .rate("Mirror a table", atLeast(1));
    };
  }

  private static List<Figure> handler(Race race) {
    List<Figure> figures = new ArrayList<>(race.rate("Drain to a handler", atLeast(4)));
    figures.add(race.compare("Peak RSS in that drain", "MB", Outcome::peakMegabytes, atMost(0.6)));
    return figures;
  }

  private static List<Figure> latency(Race race) {
    return List.of(
        race.compare("Insert to handler, p50", "ms", Outcome::p50Millis, atMost(0.5)),
        race.compare("Insert to handler, p99", "ms", Outcome::p99Millis, atMost(1)));
  }

  private static List<Figure> state(Track track, long rows) throws Exception {
    Load updates = Load.updates(rows, PER_COMMIT);
    Track.Loaded small = track.withState(rows, updates, Pgreflex.withHandlers("join"));
    Track.Loaded large = track.withState(10 * rows, updates, Pgreflex.withHandlers("join"));
    Race race = new Race(large.outcome(), "a tenth of the state", small.outcome());
    double more = 9.0 * rows;
    String restart = "Restart with %,d rows of state".formatted(10 * rows);
    return List.of(
        race.compare("Cost of a change to the join", "us", o -> 1e6 / o.rate(), atMost(1.5)),
        Figure.alone("Heap for each stored row", "B", (large.heap() - small.heap()) / more),
        Figure.alone("Saved for each stored row", "B", (large.saved() - small.saved()) / more),
        Figure.alone(restart, "s", large.outcome().startSeconds()));
  }

  /** As it is typed on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
