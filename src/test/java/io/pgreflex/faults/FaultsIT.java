package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.Blueprint;
import io.pgreflex.host.Operator;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Breaks everything, in a seeded order, under concurrent writers, and then checks every change. */
class FaultsIT {
  private enum Trouble {
    KILL_HOST,
    STOP_HOST,
    FREEZE_HOST,
    RESTART_SOURCE,
    CRASH_SOURCE,
    RESTART_TARGET,
    CRASH_TARGET,
    CUT_SOURCE,
    CUT_TARGET,
    LOSE_TARGET_COMMIT_REPLY,
    LOSE_STATE_COMMIT_REPLY,
    RESTART_WEBHOOK,
    PAUSE_OR_RESUME
  }

  private final long seed = Long.getLong("faults.seed", 1);
  private final Random random = new Random(seed);
  private boolean paused;
  private int freezes;

  @Test
  void oneOfEachFaultLosesDoublesAndReordersNothing() {
    survive(Trouble.values().length);
  }

  @Test
  @Tag("long")
  void norDoHundreds() {
    survive(Integer.getInteger("faults.count", 208));
  }

  private void survive(int count) {
    try (Deployment deployment = new Deployment()) {
      Map<Trouble, Integer> caused = new TreeMap<>();
      try (Ledger ledger = new Ledger(deployment.source)) {
        deployment.active();
        deployment.subscribe();
        ledger.start(seed);
        List<Trouble> deck = new ArrayList<>();
        for (int i = 0; i < count; i++) {
          if (deck.isEmpty()) {
            deck.addAll(List.of(Trouble.values()));
            Collections.shuffle(deck, random);
          }
          HostProcess active = deployment.active();
          letSomeThrough(deployment);
          caused.merge(deck.get(0), 1, Integer::sum);
          cause(deck.remove(0), deployment, active);
        }
        deployment.active();
        setPaused(deployment, false);
      }
      Audit.check(deployment);
      System.out.printf(
          "Seed %d: %s changes survived %s%n",
          seed, deployment.source.value("SELECT count(*) FROM truth"), caused);
    }
  }

  private void letSomeThrough(Deployment deployment) {
    String delivered = "SELECT coalesce(max(seq), 0) FROM calls";
    long goal = Long.parseLong(deployment.target.value(delivered)) + random.nextInt(1000);
    deployment.target.awaitRows("SELECT (" + delivered + ") >= " + goal, "t");
  }

  private void cause(Trouble trouble, Deployment deployment, HostProcess active) {
    switch (trouble) {
      case KILL_HOST -> active.kill();
      case STOP_HOST -> assertThat(active.terminate().exitCode()).isZero();
      case FREEZE_HOST -> freeze(deployment, active);
      case RESTART_SOURCE -> restart(deployment.sourceServer, Postgres::stop);
      case CRASH_SOURCE -> restart(deployment.sourceServer, Postgres::crash);
      case RESTART_TARGET -> restart(deployment.targetServer, Postgres::stop);
      case CRASH_TARGET -> restart(deployment.targetServer, Postgres::crash);
      case CUT_SOURCE -> deployment.sourceProxy.cut();
      case CUT_TARGET -> deployment.targetProxy.cut();
      case LOSE_TARGET_COMMIT_REPLY -> loseCommitReply(deployment.targetProxy);
      case LOSE_STATE_COMMIT_REPLY -> loseCommitReply(deployment.sourceProxy);
      case RESTART_WEBHOOK -> {
        deployment.webhook.close();
        deployment.webhook.start();
      }
      case PAUSE_OR_RESUME -> setPaused(deployment, !paused);
    }
  }

  /** Every other time until the standby has taken over, and otherwise just for a moment. */
  private void freeze(Deployment deployment, HostProcess active) {
    active.pause();
    if (freezes++ % 2 == 0) {
      deployment.awaitSuccessorOf(active);
    } else {
      String written = "SELECT max(seq) FROM truth";
      deployment.source.awaitRows(
          "SELECT (" + written + ") > 300 + " + deployment.source.value(written), "t");
    }
    active.resume();
  }

  private static void restart(Postgres server, Consumer<Postgres> stop) {
    stop.accept(server);
    server.start();
  }

  private static void loseCommitReply(Proxy proxy) {
    proxy.loseNextCommitReply();
    Eventually.holds(() -> assertThat(proxy.isWaitingForCommit()).isFalse());
  }

  /** A pause sends a reaction's events through its backlog. */
  private void setPaused(Deployment deployment, boolean now) {
    Path file = HostProcess.folderWith(deployment.config).resolve("pgreflex.yaml");
    Operator operator = new Operator(Blueprint.load(file, Map.of(), name -> name));
    Eventually.holds(() -> List.of("queried", "table").forEach(id -> operator.setPaused(id, now)));
    paused = now;
  }
}
