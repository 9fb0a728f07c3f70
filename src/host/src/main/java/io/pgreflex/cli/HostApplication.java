package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.quarkus.HostLifecycle;
import io.pgreflex.web.ConsoleAnnouncer;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import picocli.CommandLine;

/** The Quarkus application of {@code run} and {@code dev}. It ends when its host does. */
@QuarkusMain(name = "host")
public final class HostApplication implements QuarkusApplication {
  private static final Logger LOG = Logger.getLogger(HostApplication.class);

  private final HostLifecycle lifecycle;
  private final ConsoleAnnouncer console;

  HostApplication(HostLifecycle lifecycle, ConsoleAnnouncer console) {
    this.lifecycle = lifecycle;
    this.console = console;
  }

  @Override
  public int run(String... arguments) {
    // Dev mode that the user starts comes here with the arguments of the command.
    ConfigOption option = new ConfigOption();
    new CommandLine(option).setUnmatchedArgumentsAllowed(true).parseArgs(arguments);
    lifecycle.startUnlessConfigured(option.file());
    var settings = ConfigProvider.getConfig();
    String address =
        "http://%s:%s"
            .formatted(
                settings.getValue("quarkus.http.host", String.class),
                settings.getValue("quarkus.http.port", String.class));
    LOG.infof("Starting. Readiness is at %s/q/health/ready", address);
    Optional<Host> host = lifecycle.host().filter(running -> !lifecycle.reloads());
    host.ifPresent(HostApplication::exitWith);
    try (SupervisedThreads threads = new SupervisedThreads("heap")) {
      threads.every(
          OldGenerationCollector.PERIOD, "collector", OldGenerationCollector::collectIfDoubled);
      console.announce(address);
      Quarkus.waitForExit();
      Optional<Fault> failure = host.flatMap(HostApplication::failure);
      // Before Quarkus shuts down, so that a source can still answer its requests.
      lifecycle.stop();
      return failure.map(fault -> Main.report(fault, Main.writer(System.err))).orElse(0);
    }
  }

  private static void exitWith(Host host) {
    var unused = host.failure().runAfterEither(host.ended(), Quarkus::asyncExit);
  }

  private static Optional<Fault> failure(Host host) {
    Fault refusal = host.failure().getNow(null);
    if (refusal != null) {
      // A start ends at its first fault, and a new database usually has several.
      String more = "\n`pgreflex doctor` checks the rest of the setup.";
      return Optional.of(
          refusal.kind() == Fault.Kind.SETUP
              ? new Fault(refusal.code(), refusal.getMessage() + more, "")
              : refusal);
    }
    return Optional.of(String.join("\n", host.ended().getNow(List.of())))
        .filter(troubles -> !troubles.isEmpty())
        .map(troubles -> Fault.data("The run has ended, but not all went well.\n" + troubles, ""));
  }
}
