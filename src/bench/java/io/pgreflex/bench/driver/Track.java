package io.pgreflex.bench.driver;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/**
 * One run of a scenario: how its contenders are started around the writes.
 *
 * @param targetPort where the target is reached
 */
record Track(Server source, Server target, int targetPort, Scenario scenario, int run) {
  static final String STREAMS = "SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'";

  interface Turn {
    Outcome take(Contender contender) throws Exception;
  }

  Track from(Server other) {
    return new Track(other, target, targetPort, scenario, run);
  }

  Track through(Delay delay) {
    return new Track(source, target, delay.port(), scenario, run);
  }

  /** Both slots are made, the log is written once, and each contender in turn catches up. */
  Race drain(Load load, Contender ours, Contender peer) throws Exception {
    try (Stage stage = stage()) {
      load.prepare(stage);
      ours.createSlot(stage);
      peer.createSlot(stage);
      return catchUpInTurn(stage, load, load.writeTo(stage.source()), ours, peer);
    }
  }

  /** The rows are there before either contender first starts. */
  Race existing(Load load, Contender ours, Contender peer) throws Exception {
    try (Stage stage = stage()) {
      Written written = load.writeTo(stage.source());
      // The first to read the rows would otherwise pay for their hint bits.
      stage.source().run("VACUUM orders");
      peer.createSlot(stage);
      return catchUpInTurn(stage, load, written, ours, peer);
    }
  }

  /** A drain that has no peer. */
  Outcome alone(Load load, Contender ours) throws Exception {
    try (Stage stage = stage()) {
      load.prepare(stage);
      ours.createSlot(stage);
      return catchUp(ours, stage, load.writeTo(stage.source()));
    }
  }

  /** Each contender in turn is already reading while the rows are written. */
  Race live(Orders load, Contender ours, Contender peer) throws Exception {
    return inTurn(
        ours,
        peer,
        contender -> {
          try (Stage stage = stage()) {
            contender.createSlot(stage);
            stage.settle();
            try (Running running = contender.start(stage, load.rows())) {

              running.await("streaming", () -> stage.source().has(STREAMS));
              return contender.finish().await(running, stage, load.writeTo(stage.source()));
            }
          }
        });
  }

  /** They take turns in going first, since the second may find more in the page cache. */
  Race inTurn(Contender ours, Contender peer, Turn turn) throws Exception {
    if (run % 2 == 1) {
      return new Race(turn.take(ours), peer.name(), turn.take(peer));
    }
    Outcome theirs = turn.take(peer);
    return new Race(turn.take(ours), peer.name(), theirs);
  }

  private Race catchUpInTurn(
      Stage stage, Load load, Written written, Contender ours, Contender peer) throws Exception {
    return inTurn(
        ours,
        peer,
        contender -> {
          load.reset(stage.target());
          return catchUp(contender, stage, written);
        });
  }

  static Outcome catchUp(Contender contender, Stage stage, Written written) throws Exception {
    stage.settle();
    try (Running running = contender.start(stage, written.rows())) {
      return contender.finish().await(running, stage, written);
    }
  }

  Stage stage() throws Exception {
    Path folder = Benchmark.ROOT.resolve("src/bench/driver/target/runs/" + scenario + "-" + run);
    FileUtils.deleteDirectory(folder.toFile());
    return new Stage(
        source.newDatabase("source", source.port()),
        target.newDatabase("target", targetPort),
        Files.createDirectories(folder),
        Stage.freePort());
  }
}
