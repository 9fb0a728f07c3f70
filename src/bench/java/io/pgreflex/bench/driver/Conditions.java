package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The usual rows under unusual conditions. */
final class Conditions {
  private static final int REACTIONS = 50;
  private static final Duration REFRESH = Duration.ofSeconds(2);

  private Conditions() {}

  static List<Figure> overTls(Track track, Load load) throws Exception {
    Finish encrypted =
        (running, stage, written) -> {
          Outcome outcome = Finish.tally(running, stage, written);
          String sql = "SELECT 1 FROM pg_stat_replication JOIN pg_stat_ssl USING (pid) WHERE ssl";
          if (!stage.source().has(sql)) {
            throw new IllegalStateException("It did not use TLS.");
          }
          return outcome;
        };
    try (Server secure = Server.withTls()) {
      Race race =
          track
              .from(secure)
              .drain(
                  load,
                  Pgreflex.withHandlers("count").until(encrypted),
                  new Debezium("count", encrypted));
      return List.of(race.rate("Drain to a handler over TLS", atLeast(2)));
    }
  }

  static List<Figure> distantTarget(Track track, Load load) throws Exception {
    try (Delay delay = new Delay(track.target().port(), Duration.ofMillis(2))) {
      Race race =
          track
              .through(delay)
              .drain(
                  load,
                  Pgreflex.stock("procedure", Finish::copy),
                  new Debezium("procedure", Finish::copy));
      return List.of(race.rate("Procedure 2 ms away", atLeast(1.6)));
    }
  }

  /** Fetches pages as an open console does, from the moment that the host listens. */
  static List<Figure> watched(Track track, Load load) throws Exception {
    Finish watching =
        (running, stage, written) -> {
          Pgreflex.awaitReady(running, stage);
          do {
            if (Pgreflex.status(stage, "/console/sources/shop") != 200) {
              throw new IllegalStateException("The console did not answer.");
            }
            Thread.sleep(REFRESH.toMillis());
          } while (!running.output().contains("tally "));
          return Finish.tally(running, stage, written);
        };
    Pgreflex host = Pgreflex.withHandlers("count");
    Race race =
        new Race(track.alone(load, host.until(watching)), "closed", track.alone(load, host));
    return List.of(race.rate("Drain with the console open", atLeast(0.95)));
  }

  /** The peer has one consumer, and so does a fiftieth of the deliveries. */
  static List<Figure> manyReactions(Track track, Load load) throws Exception {
    Path config = Files.createTempFile("many", ".yaml");
    String reaction = "  - { kind: handler, id: r%d, sources: [shop], handler: share }\n";
    Files.writeString(
        config,
        Files.readString(Pgreflex.config("count")).replaceAll("(?s)(reactions:\n).*", "$1")
            + IntStream.range(0, REACTIONS).mapToObj(reaction::formatted).collect(joining()));
    try {
      Pgreflex many =
          Pgreflex.withHandlers("count").reading(config).with("BENCH_COPIES", REACTIONS);
      Race race = track.drain(load, many, new Debezium("count", Finish::tally));
      return List.of(race.rate(REACTIONS + " handlers, against one consumer", atLeast(1)));
    } finally {
      Files.delete(config);
    }
  }
}
