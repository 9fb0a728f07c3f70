package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static io.pgreflex.bench.driver.Figure.Goal.atMost;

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
  JOIN_SUM,
  JOIN_SUM_DISK,
  LARGE_QUERY,
  STATE,
  MIRROR,
  BACKFILL,
  FIRST_COPY,
  LONG_BACKFILL,
  LARGE_MIRROR,
  INSERT,
  METHOD,
  KAFKA,
  WEBHOOK,
  VALKEY,
  CHANNEL,
  LOG,
  NOTIFY,
  POLL,
  OUTBOX,
  KAFKA_SOURCE,
  CLOUDEVENTS,
  COPY,
  COPY_ROWS,
  COPY_LARGE,
  PGBENCH,
  CHURN,
  WIDE,
  JSONB,
  TABLES,
  REACTIONS,
  TLS,
  DISTANT,
  CONSOLE,
  START,
  IDLE,
  SOAK;

  private static final int PER_COMMIT = 100;
  private static final int LATENCY_ROWS = 30_000;

  List<Figure> run(Track track, long rows) throws Exception {
    Load inserts = Orders.inserts(rows, PER_COMMIT);
    Load fewer = Orders.inserts(rows / 5, PER_COMMIT);
    Contender counter = new Debezium("count", Finish::tally);
    Contender batches = new Debezium("procedure", Finish::copy);
    Pgreflex count = Pgreflex.withHandlers("count");
    Pgreflex procedure = Pgreflex.stock("procedure", Finish::copy);
    return switch (this) {
      case QUERY ->
          rate(
              "Drain through a selective query",
              track.drain(inserts, Pgreflex.stock("query", Finish::selection), counter),
              4);
      case HANDLER -> handler(track.drain(inserts, count, counter));
      case SMALL_TRANSACTIONS ->
          rate(
              "One row a transaction", track.drain(Orders.inserts(rows / 2, 1), count, counter), 2);
      case PROCEDURE -> rate("Upserting procedure", track.drain(inserts, procedure, batches), 1.6);
      case PROCEDURE_CONCURRENT ->
          rate(
              "Procedure, concurrency 2",
              track.drain(inserts, procedure.concurrency(2), batches),
              2);
      case LATENCY ->
          latency(
              track.live(
                  Orders.paced(Math.min(rows / 30, LATENCY_ROWS)),
                  Pgreflex.withHandlers("latency"),
                  new Debezium("latency", Finish::tally)));
      case SCRIPT ->
          rate(
              "Script on Node",
              track.drain(inserts, Pgreflex.stock("script", Finish::tally), counter),
              1);
      case JOIN ->
          rate(
              "Join and aggregate, against an empty drain",
              track.drain(inserts, Pgreflex.withHandlers("join"), counter),
              1.5);
      case JOIN_SUM -> JoinSum.inHeap(track, rows);
      case JOIN_SUM_DISK -> JoinSum.onDisk(track, 3 * rows);
      case LARGE_QUERY -> LargeQuery.run(track, rows);
      case STATE -> StoredJoin.run(track, rows / 2);
      case MIRROR ->
          rate(
              "Mirror a table",
              track.drain(
                  inserts, Pgreflex.stock("mirror", Finish::copy), new Subscription(Finish::copy)),
              1);
      case BACKFILL ->
          rate(
              "Existing rows to a handler",
              track.existing(
                  inserts,
                  Pgreflex.withHandlers("backfill"),
                  new Debezium("snapshot", Finish::tally)),
              2);
      case FIRST_COPY ->
          rate(
              "First copy of a table",
              track.existing(
                  inserts,
                  Pgreflex.stock("mirror", Finish::copy),
                  new Subscription(Finish::copy, true)),
              1);
      case LONG_BACKFILL -> LongBackfill.run(track, 20 * rows, Orders.paced(LATENCY_ROWS));
      case LARGE_MIRROR -> LargeMirror.run(track, 10 * rows);
      case INSERT ->
          alone(
              "The step insert, exactly once",
              track.alone(inserts, Pgreflex.stock("insert", Finish::copy)));
      case METHOD ->
          alone(
              "A transactional method that inserts a row",
              track.alone(
                  Orders.inserts(rows / 2, PER_COMMIT), Pgreflex.application(Finish::copy)));
      case KAFKA -> Deliveries.toKafka(track, inserts);
      case WEBHOOK -> Deliveries.toWebhook(track, rows, PER_COMMIT);
      case VALKEY -> Deliveries.toValkey(track, inserts);
      case CHANNEL ->
          alone(
              "A Reactive Messaging channel",
              track.alone(inserts, Pgreflex.packaged("messaging", "channel")));
      case LOG ->
          alone("The log, start included", track.alone(fewer, Pgreflex.stock("log", Finish::log)));
      case NOTIFY -> Messages.notifications(track, rows);
      case POLL -> Messages.polling(track, inserts);
      case OUTBOX -> Messages.outbox(track, rows / 5);
      case COPY -> Copies.file(track, rows);
      case COPY_ROWS -> Copies.rows(track, rows);
      case COPY_LARGE -> Copies.large(track, rows);
      case PGBENCH -> new Workload(Workload.PGBENCH, rows / 5).run(track, "pgbench");
      case CHURN -> new Workload("churn", rows / 2).run(track, "Updates and deletes");
      case WIDE -> new Workload("wide", rows / 5).run(track, "100 columns");
      case JSONB -> new Workload("jsonb", rows / 250).run(track, "100 kB of jsonb");
      case TABLES -> new Workload("tables", rows).run(track, "500 tables");
      case REACTIONS -> Conditions.manyReactions(track, inserts);
      case TLS -> Conditions.overTls(track, inserts);
      case DISTANT -> Conditions.distantTarget(track, Orders.inserts(rows / 2, PER_COMMIT));
      case KAFKA_SOURCE -> Workers.kafka(track, inserts);
      case CLOUDEVENTS -> Workers.cloudEvents(track, inserts);
      case CONSOLE -> Conditions.watched(track, Orders.inserts(3 * rows, PER_COMMIT));
      case START -> Starts.run(track);
      case IDLE -> Endurance.idle(track);
      case SOAK -> Endurance.soak(track);
    };
  }

  boolean hasSize() {
    return this != START
        && this != IDLE
        && this != SOAK
        && this != CONSOLE
        && this != LONG_BACKFILL
        && this != LARGE_MIRROR;
  }

  private static List<Figure> rate(String name, Race race, double goal) {
    return List.of(race.rate(name, atLeast(goal)));
  }

  private static List<Figure> alone(String name, Outcome outcome) {
    return List.of(Figure.alone(name, "rows/s", outcome.rate()));
  }

  private static List<Figure> handler(Race race) {
    return List.of(
        race.rate("Drain to a handler", atLeast(4)),
        race.compare("Peak RSS in that drain", "MB", Outcome::peakMegabytes, atMost(0.6)));
  }

  private static List<Figure> latency(Race race) {
    return List.of(
        race.compare("Insert to handler, p50", "ms", Outcome::p50Millis, atMost(0.5)),
        race.compare("Insert to handler, p99", "ms", Outcome::p99Millis, atMost(1)));
  }

  /** As it is typed on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
