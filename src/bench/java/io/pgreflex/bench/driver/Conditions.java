package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The usual rows under unusual conditions. */
final class Conditions {
  private static final int REACTIONS = 50;
  private static final String SOURCE = "/api/v1/sources/shop";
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

  /**
   * The source is paused until the host is up, so that the page is open before the drain begins.
   */
  static List<Figure> watched(Track track, Load load) throws Exception {
    Finish closed =
        (running, stage, written) -> {
          Pgreflex.awaitReady(running, stage);
          Thread.sleep(2 * REFRESH.toMillis());
          call(stage, "POST", SOURCE + "/resume");
          return Finish.tally(running, stage, written);
        };
    Finish open =
        (running, stage, written) -> {
          Pgreflex.awaitReady(running, stage);
          for (int refresh = 0; !running.output().contains("tally "); refresh++) {
            call(stage, "GET", "/console/sources/shop");
            if (refresh == 2) {
              call(stage, "POST", SOURCE + "/resume");
            }
            Thread.sleep(REFRESH.toMillis());
          }
          return Finish.tally(running, stage, written);
        };
    Pgreflex host =
        Pgreflex.withHandlers("count")
            .warmedBy((first, stage) -> call(stage, "POST", SOURCE + "/pause"));
    Race race = track.inTurn(host.until(open), host.until(closed), each -> track.alone(load, each));
    Race named = new Race(race.ours(), "closed", race.theirs());
    return List.of(named.rate("Drain with the console open", atLeast(0.95)));
  }

  private static void call(Stage stage, String method, String path) throws IOException {
    int status = Pgreflex.status(stage, method, path);
    if (status / 100 != 2) {
      throw new IllegalStateException(method + " " + path + " answered " + status + ".");
    }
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
