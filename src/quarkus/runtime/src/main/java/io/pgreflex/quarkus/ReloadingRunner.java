package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.reaction.script.ScriptSettings;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the host whenever its config or a script is saved. A failure only waits for the next.
 */
public final class ReloadingRunner implements HostRunner {
  private static final Logger LOG = Logger.getLogger(ReloadingRunner.class);
  private static final Pattern SCRIPT = Pattern.compile(".*\\.[cm]?[jt]sx?");
  private static final int MAX_DEPTH = 4;

  private final Path config;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final CompletableFuture<Optional<Fault>> stopped = new CompletableFuture<>();
  private final Set<Path> watched = new HashSet<>();
  private Map<File, String> seen = Map.of();
  private volatile @Nullable Host host;
  private volatile @Nullable HostConfig loaded;

  public ReloadingRunner(Path config) {
    this.config = config;
    watched.add(config);
  }

  @Override
  public void start() {
    seen = FileVersions.versions(watched, SCRIPT, MAX_DEPTH);
    reload();
    new Thread(this::watch, "pgreflex-reloader").start();
  }

  @Override
  public Optional<Host> host() {
    return Optional.ofNullable(host);
  }

  @Override
  public Optional<HostConfig> config() {
    return Optional.ofNullable(loaded);
  }

  @Override
  public Optional<Fault> stop() {
    stopping.countDown();
    return stopped.join();
  }

  private void watch() {
    try {
      do {
        Map<File, String> files = FileVersions.versions(watched, SCRIPT, MAX_DEPTH);
        if (!files.equals(seen)) {
          seen = files;
          reload();
        }
        Host running = host;
        if (running != null && running.failure().isDone()) {
          LOG.errorf("%s Save a file to try again.", running.failure().join().getMessage());
          closeHost();
        }
      } while (!stopping.await(FileVersions.POLL_MS, TimeUnit.MILLISECONDS));
      closeHost();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stopped.complete(Optional.empty());
    }
  }

  private void reload() {
    try {
      // Read first, so that a mistake leaves the old host running.
      HostConfig hostConfig = HostConfig.load(config, System.getenv(), HandlerBeans::find);
      HandlerBeans.requireAll(hostConfig);
      watchScripts(hostConfig);
      closeHost();
      loaded = hostConfig;
      host = Host.start(hostConfig);
      LOG.infof("Loaded %s.", config);
    } catch (Fault e) {
      LOG.error(e.getMessage());
    }
  }

  /** A script's whole folder counts, for the sake of what it imports. */
  private void watchScripts(HostConfig hostConfig) {
    for (ReactionSettings code : hostConfig.code()) {
      if (code instanceof ScriptSettings settings) {
        watched.add(requireNonNull(settings.script().getParent()));
      }
    }
    FileVersions.versions(watched, SCRIPT, MAX_DEPTH).forEach(seen::putIfAbsent);
  }

  private void closeHost() {
    Host running = host;
    host = null;
    if (running != null) {
      running.close();
    }
  }
}
