package io.pgreflex.bench.driver;

import java.util.List;

/** The sources that take what another host has sent. */
final class Workers {
  private Workers() {}

  /** The topic is filled first, so only the worker is timed. */
  static List<Figure> kafka(Track track, Load load) throws Exception {
    try (Broker broker = new Broker();
        Stage stage = track.stage()) {
      Pgreflex reader =
          Pgreflex.stock("kafka-reader", broker.topic("pgreflex"))
              .with("BENCH_BROKER", broker.address());
      Pgreflex worker =
          Pgreflex.withHandlers("kafka-worker").with("BENCH_BROKER", broker.address());
      reader.createSlot(stage);
      Written written = load.writeTo(stage.source());
      Track.catchUp(reader, stage, written);
      return List.of(
          Figure.alone(
              "From Kafka to a handler", "rows/s", Track.catchUp(worker, stage, written).rate()));
    }
  }

  /** The reader and the worker run at once, and share the cores. */
  static List<Figure> cloudEvents(Track track, Load load) throws Exception {
    try (Stage stage = track.stage()) {
      Pgreflex reader = Pgreflex.stock("cloudevents-reader", Finish::tally);
      try (Child first = reader.start(stage, 0)) {
        first.await("its slot", () -> stage.source().has(Track.STREAMS));
      }
      Written written = load.writeTo(stage.source());
      try (Child worker =
          Pgreflex.withHandlers("cloudevents-worker").start(stage, written.rows())) {
        Pgreflex.awaitReady(worker, stage);
        try (Child sending = reader.start(stage, 0)) {
          double rate = Finish.tally(worker, stage, written).rate();
          sending.requireAlive();
          return List.of(Figure.alone("CloudEvents to a handler, batches of 500", "rows/s", rate));
        }
      }
    }
  }
}
