package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.util.List;

/** The scenarios whose target is no database. */
final class Deliveries {
  private Deliveries() {}

  static List<Figure> toKafka(Track track, Load load) throws Exception {
    try (Broker broker = new Broker()) {
      Race race =
          track.drain(
              load,
              Pgreflex.stock("kafka", broker.topic("pgreflex"))
                  .with("BENCH_BROKER", broker.address()),
              new Debezium(DebeziumMain.KAFKA + broker.address(), broker.topic("debezium")));
      return List.of(
          race.rate("Drain to Kafka", atLeast(2)),
          race.compare(
              "Peak RSS in the drain to Kafka", "MB", Outcome::peakMegabytes, atMost(0.6)));
    }
  }

  static List<Figure> toValkey(Track track, Load load) throws Exception {
    try (Valkey valkey = new Valkey()) {
      return List.of(
          Figure.alone("A Valkey stream", "rows/s", track.alone(load, valkey.sender()).rate()));
    }
  }

  static List<Figure> toWebhook(Track track, long rows, long perCommit) throws Exception {
    try (Webhook single = new Webhook();
        Webhook batched = new Webhook()) {
      Outcome each =
          track.alone(Orders.inserts(rows / 10, perCommit), single.sender(1).concurrency(16));
      Outcome batches = track.alone(Orders.inserts(rows, perCommit), batched.sender(500));
      return List.of(
          Figure.alone("Signed webhook, concurrency 16", "rows/s", each.rate()),
          Figure.alone("Signed webhook, batches of 500", "rows/s", batches.rate()));
    }
  }
}
