package io.pgreflex.faults;

import io.pgreflex.host.Operator;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Causes faults, several at a time. Only two that need the same server or host take turns. */
final class Saboteur {
  private static final int SPREAD_MILLIS = 1000;
  private static final int LONG_FREEZE_EVERY = 4;

  private final Deployment deployment;
  private final Random random;
  private Postgres.Backup backup;
  private boolean paused;
  private int freezes;

  Saboteur(Deployment deployment, Random random) {
    this.deployment = deployment;
    this.random = random;
  }

  /** Takes the backup that a lossy fault goes back to. */
  void prepare(Trouble lossy) {
    backup = serverOf(lossy).backup();
  }

  /** Starts each within a second, and returns once all have been caused, not recovered from. */
  void cause(List<Trouble> burst) {
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (Trouble trouble : burst) {
      var later =
          CompletableFuture.delayedExecutor(
              random.nextInt(SPREAD_MILLIS),
              TimeUnit.MILLISECONDS,
              work -> new Thread(work).start());
      running.add(CompletableFuture.runAsync(() -> cause(trouble), later));
    }
    CompletableFuture.allOf(running.toArray(CompletableFuture[]::new)).join();
  }

  /** Undoes what would keep a reaction from catching up. */
  void relent() {
    if (deployment.config.lacksReaction()) {
      cause(Trouble.REMOVE_OR_PUT_BACK_REACTION);
    }
    // Even if it seems resumed, since a restored state may have it paused.
    setPaused(false);
  }

  private void cause(Trouble trouble) {
    HostPair hosts = deployment.hosts;
    EditableConfig config = deployment.config;
    switch (trouble) {
      case KILL_HOST -> hosts.kill();
      case STOP_HOST -> hosts.terminate();
      case FREEZE_HOST -> hosts.freeze(this::whileFrozen);
      case RESTART_SOURCE, RESTART_TARGET -> restart(trouble, Postgres::stop, Postgres::start);
      case CRASH_SOURCE, CRASH_STATE, CRASH_TARGET ->
          restart(trouble, Postgres::crash, Postgres::start);
      case PROMOTE_SOURCE -> restart(trouble, Postgres::stop, Postgres::promote);
      case CUT_SOURCE -> deployment.source.proxy().cut();
      case CUT_STATE -> deployment.state.proxy().cut();
      case CUT_TARGET -> deployment.target.proxy().cut();
      case LOSE_TARGET_COMMIT_REPLY -> deployment.target.proxy().loseNextCommitReply();
      case LOSE_STATE_COMMIT_REPLY -> deployment.state.proxy().loseNextCommitReply();
      case RESTART_WEBHOOK -> {
        deployment.webhook.close();
        deployment.webhook.start();
      }
      case PAUSE_OR_RESUME -> setPaused(!paused);
      case REMOVE_OR_PUT_BACK_REACTION -> hosts.restartAround(config::removeOrPutBackReaction);
      case RENAME_REACTION -> hosts.restartAround(config::renameReaction);
      case EDIT_QUERY -> hosts.restartAround(config::editQuery);
      case MOVE_KEPT_TABLE -> hosts.restartAround(config::moveKeptTable);
      case PROMOTE_LAGGING_SOURCE -> goBack(trouble, server -> server.promote(backup));
      case RESTORE_SOURCE, RESTORE_STATE, RESTORE_TARGET ->
          goBack(trouble, server -> server.restore(backup));
    }
  }

  /** Now and then for long enough that the standby takes over, and otherwise for a moment. */
  private void whileFrozen() {
    boolean outlastsLease = freezes++ % LONG_FREEZE_EVERY == 0;
    Unchecked.run(() -> Thread.sleep(Duration.ofSeconds(outlastsLease ? 17 : 1).toMillis()));
  }

  private void goBack(Trouble trouble, Consumer<Postgres> start) {
    restart(trouble, Postgres::crash, start);
    backup.close();
  }

  private void restart(Trouble trouble, Consumer<Postgres> stop, Consumer<Postgres> start) {
    Postgres server = serverOf(trouble);
    synchronized (server) {
      stop.accept(server);
      start.accept(server);
    }
  }

  private Postgres serverOf(Trouble trouble) {
    return switch (trouble) {
      case CRASH_STATE, RESTORE_STATE -> deployment.state.server();
      case RESTART_TARGET, CRASH_TARGET, RESTORE_TARGET -> deployment.target.server();
      default -> deployment.source.server();
    };
  }

  /** A pause sends a reaction's events through its backlog. */
  private void setPaused(boolean now) {
    Eventually.holds(
        () -> {
          Operator operator = new Operator(deployment.blueprint());
          List.of("threefold", "table").forEach(id -> operator.setPaused(id, now));
        });
    paused = now;
  }
}
