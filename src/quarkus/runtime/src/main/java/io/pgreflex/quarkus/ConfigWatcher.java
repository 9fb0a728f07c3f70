package io.pgreflex.quarkus;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;

/** Replaces the host whenever its config or a script is saved. A failure waits for a save. */
final class ConfigWatcher implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ConfigWatcher.class);
  private static final Pattern SCRIPT = Pattern.compile(".*\\.[cm]?[jt]sx?");
  private static final int MAX_DEPTH = 4;

  private final Path config;
  private final HostLifecycle lifecycle;
  private final Set<Path> watched = new HashSet<>();
  private final SupervisedThreads threads = new SupervisedThreads("dev");
  private Map<File, String> seen = Map.of();
  private boolean closed;

  private ConfigWatcher(Path config, HostLifecycle lifecycle) {
    this.config = config;
    this.lifecycle = lifecycle;
    watched.add(config);
  }

  static ConfigWatcher start(Path config, HostLifecycle lifecycle) {
    ConfigWatcher watcher = new ConfigWatcher(config, lifecycle);
    watcher.look();
    watcher.threads.every(FileVersions.POLL, "watcher", watcher::look);
    return watcher;
  }

  @Override
  public void close() {
    // A host that is being replaced must finish draining before its thread is interrupted.
    synchronized (this) {
      closed = true;
    }
    threads.close();
  }

  private synchronized void look() {
    Map<File, String> files = FileVersions.of(watched, SCRIPT, MAX_DEPTH);
    if (!closed && !files.equals(seen)) {
      seen = files;
      reload();
    }
    Optional<Fault> failure = lifecycle.host().map(host -> host.failure().getNow(null));
    if (!closed && failure.isPresent()) {
      LOG.errorf("%s Save a file to try again.", failure.get().getMessage());
      lifecycle.closeHost();
    }
  }

  private void reload() {
    try {
      // A script's whole folder counts, for the sake of what it imports.
      lifecycle.replaceHost(config).reactions().stream()
          .flatMap(reaction -> reaction.settings().scripts().stream())
          .forEach(script -> watched.add(requireNonNull(script.getParent())));
      FileVersions.of(watched, SCRIPT, MAX_DEPTH).forEach(seen::putIfAbsent);
      LOG.infof("Loaded %s.", config);
    } catch (Fault e) {
      LOG.error(e.getMessage());
    }
  }
}
