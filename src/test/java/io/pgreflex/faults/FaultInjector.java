package io.pgreflex.faults;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.BackfillAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Causes faults, several at a time. Only two that need the same server or host take turns. */
final class FaultInjector {
  private static final int SPREAD_MILLIS = 1000;
  private static final int LONG_FREEZE_EVERY = 4;

  private final FaultDeployment deployment;
  private final Random random;
  private TestPostgres.Backup backup;
  private boolean paused;
  private int freezes;

  FaultInjector(FaultDeployment deployment, Random random) {
    this.deployment = deployment;
    this.random = random;
  }

  /** Takes the backup that a lossy fault goes back to. */
  void prepare(InjectedFault lossy) {
    backup = serverOf(lossy).backup();
  }

  /** Starts each within a second, and returns once all have been caused, not recovered from. */
  void cause(List<InjectedFault> burst) {
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (InjectedFault trouble : burst) {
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
      cause(InjectedFault.REMOVE_OR_PUT_BACK_REACTION);
    }
    // Even if it seems resumed, since a restored state may have it paused.
    setPaused(false);
  }

  private void cause(InjectedFault trouble) {
    HostPair hosts = deployment.hosts;
    EditableConfig config = deployment.config;
    switch (trouble) {
      case KILL_HOST -> hosts.kill();
      case STOP_HOST -> hosts.terminate();
      case FREEZE_HOST -> hosts.freeze(this::whileFrozen);
      case RESTART_SOURCE, RESTART_TARGET ->
          restart(trouble, TestPostgres::stop, TestPostgres::start);
      case CRASH_SOURCE, CRASH_STATE, CRASH_TARGET ->
          restart(trouble, TestPostgres::crash, TestPostgres::start);
      case PROMOTE_SOURCE -> restart(trouble, TestPostgres::stop, TestPostgres::promote);
      case CUT_SOURCE -> deployment.source.proxy().cut();
      case CUT_STATE -> deployment.state.proxy().cut();
      case CUT_TARGET -> deployment.target.proxy().cut();
      case LOSE_TARGET_COMMIT_REPLY -> deployment.target.proxy().loseNextCommitReply();
      case LOSE_STATE_COMMIT_REPLY -> deployment.state.proxy().loseNextCommitReply();
      case RESTART_WEBHOOK -> {
        synchronized (deployment.webhook) {
          deployment.webhook.close();
          deployment.webhook.start();
        }
      }
      case BACKFILL -> backfill();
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

  private void goBack(InjectedFault trouble, Consumer<TestPostgres> start) {
    restart(trouble, TestPostgres::crash, start);
    backup.close();
  }

  private void restart(
      InjectedFault trouble, Consumer<TestPostgres> stop, Consumer<TestPostgres> start) {
    TestPostgres server = serverOf(trouble);
    synchronized (server) {
      stop.accept(server);
      start.accept(server);
    }
  }

  private TestPostgres serverOf(InjectedFault trouble) {
    return switch (trouble) {
      case CRASH_STATE, RESTORE_STATE -> deployment.state.server();
      case RESTART_TARGET, CRASH_TARGET, RESTORE_TARGET -> deployment.target.server();
      default -> deployment.source.server();
    };
  }

  /** Has the kept tables read again, unless that is going on already. */
  private void backfill() {
    for (String id : List.of("copy", "table")) {
      Eventually.holds(
          () -> {
            BackfillAdmin backfills = new Admin(deployment.config()).backfills(id, List.of());
            if (backfills.progress().stream().allMatch(table -> table.state().equals("done"))) {
              var unused = backfills.start(null);
            }
          });
    }
  }

  /** A pause sends a reaction's events through its backlog. */
  private void setPaused(boolean now) {
    Eventually.holds(
        () -> {
          Admin control = new Admin(deployment.config());
          List.of("threefold", "table").forEach(id -> control.setPaused(id, now));
        });
    paused = now;
  }
}
