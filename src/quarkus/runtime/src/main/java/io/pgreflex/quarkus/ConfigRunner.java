package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.Quarkus;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One host in a process of its own, which ends when the host does. */
public final class ConfigRunner implements HostRunner {
  private final HostConfig hostConfig;
  private volatile @Nullable Host host;

  private ConfigRunner(HostConfig hostConfig) {
    this.hostConfig = hostConfig;
  }

  /**
   * Runs until a signal, then drains; or until all sources have ended, if they are finite.
   *
   * @throws Fault if the host could not start, or had to stop
   */
  public static void run(Path config) {
    HostConfig hostConfig = HostConfig.load(config, System.getenv(), HandlerBeans::find);
    HostLifecycle.requireFreePort(hostConfig);
    HostLifecycle.properties(hostConfig).forEach(System::setProperty);
    CompletableFuture<Boolean> drained = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> exitWithZeroIf(drained.join())));
    try {
      HostLifecycle.boot(new ConfigRunner(hostConfig));
      drained.complete(true);
    } finally {
      drained.complete(false);
    }
  }

  /** A signal is the normal way to stop, yet the JVM would report 128 plus its number. */
  private static void exitWithZeroIf(boolean drained) {
    if (drained) {
      Runtime.getRuntime().halt(0);
    }
  }

  @Override
  public void start() {
    HandlerBeans.requireAll(hostConfig);
    Host started = Host.start(hostConfig);
    host = started;
    var unused = started.failure().runAfterEither(started.ended(), Quarkus::asyncExit);
  }

  @Override
  public Optional<Host> host() {
    return Optional.ofNullable(host);
  }

  @Override
  public Optional<HostConfig> config() {
    return Optional.of(hostConfig);
  }

  @Override
  public Optional<Fault> stop() {
    Host started = requireNonNull(host);
    Optional<Fault> failure =
        Optional.ofNullable(started.failure().getNow(null))
            .map(ConfigRunner::withHint)
            .or(() -> shortfall(started.ended().getNow(List.of())));
    started.close();
    return failure;
  }

  /** A start ends at its first fault, and a new database usually has several. */
  private static Fault withHint(Fault refusal) {
    String more = "\n`pgreflex doctor` checks the rest of the setup.";
    return refusal.kind() == Fault.Kind.SETUP
        ? new Fault(refusal.code(), refusal.getMessage() + more, "")
        : refusal;
  }

  private static Optional<Fault> shortfall(List<String> troubles) {
    String problem = "The run has ended, but not all went well.\n" + String.join("\n", troubles);
    return troubles.isEmpty()
        ? Optional.empty()
        : Optional.of(new Fault(Fault.Kind.DATA, problem, ""));
  }
}
