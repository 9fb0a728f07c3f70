package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The time from launching a host until it has handled an event that was waiting for it. */
final class Starts {
  private static final int LAUNCHES = 5;
  private static final String NAME = "Launch to first event";

  private final Pgreflex host = Pgreflex.withHandlers("count");
  private final Stage stage;
  private long orders;

  private Starts(Stage stage) {
    this.stage = stage;
  }

  static List<Figure> run(Track track) throws Exception {
    try (Stage stage = track.stage()) {
      return new Starts(stage).measure();
    }
  }

  private List<Figure> measure() throws Exception {
    host.createSlot(stage);
    List<Outcome> plain = launches();
    double seconds = Report.median(plain, Outcome::startSeconds);
    if (Runtime.version().feature() < 25) {
      return List.of(Figure.alone(NAME, "s", seconds));
    }
    try {
      Child.run(host.launcher(stage), "train");
      List<Outcome> cached = launches();
      return List.of(
          new Figure(
              NAME + ", AOT cache",
              "s",
              Report.median(cached, Outcome::startSeconds),
              "plain jar",
              seconds,
              atMost(0.5)),
          Figure.alone("RSS then, AOT cache", "MB", Report.median(cached, Outcome::peakMegabytes)),
          Figure.alone("RSS then, plain jar", "MB", Report.median(plain, Outcome::peakMegabytes)));
    } finally {
      // The other scenarios run without it.
      Files.deleteIfExists(host.launcher(stage).resolveSibling("app/pgreflex.aot"));
    }
  }

  private List<Outcome> launches() throws Exception {
    List<Outcome> outcomes = new ArrayList<>();
    while (outcomes.size() < LAUNCHES) {
      orders++;
      stage.source().run("CALL place(%1$s, %1$s)".formatted(orders));
      outcomes.add(Track.catchUp(host, stage, new Written(1, orders)));
    }
    return outcomes;
  }
}
