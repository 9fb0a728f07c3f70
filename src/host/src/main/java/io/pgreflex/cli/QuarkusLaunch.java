package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine.ExitCode;

/**
 * Starts Quarkus for one config.
 *
 * @param properties Quarkus' own part of the config, which it must have before it starts
 */
record QuarkusLaunch(Map<String, String> properties) {
  /** Refuses a config that is wrong, or whose port is taken, without the cost of a start. */
  static QuarkusLaunch of(ConfigOption option, boolean reload) {
    return of(option, reload, option::loadFile);
  }

  static QuarkusLaunch of(ConfigOption option, boolean reload, Supplier<HostConfig> loader) {
    // The host reads the file again, and logs its warnings then.
    HostConfig config = EarlyLog.silently(loader);
    requireFreePort(config);
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "quarkus.pgreflex.config", literal(option.file()),
                "quarkus.pgreflex.reload", String.valueOf(reload),
                "quarkus.http.host", config.host(),
                "quarkus.http.port", String.valueOf(config.port()),
                "quarkus.log.level", config.logLevel(),
                "quarkus.log.console.json.enabled", String.valueOf(config.logsJson())));
    if (config.otlpEndpoint() != null) {
      properties.put(HostTraces.ENDPOINT, config.otlpEndpoint());
    }
    return new QuarkusLaunch(properties);
  }

  /** Runs {@link HostApplication} in this JVM, and returns its exit code. */
  int run() {
    properties.forEach(System::setProperty);
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Thread hook = new Thread(() -> haltIfZero(exitCode.join()));
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      Quarkus.run(
          HostApplication.class,
          (code, failure) ->
              exitCode.complete(failure == null ? code : explain(failure, hook.isAlive())));
    } finally {
      exitCode.complete(ExitCode.SOFTWARE);
    }
    return exitCode.join();
  }

  /** Runs it in Quarkus dev mode, which has a JVM of its own, and returns its exit code. */
  int runInDevMode(Path project, Path config) {
    Map<String, String> all = new HashMap<>(properties);
    // That JVM has another working directory.
    all.put("quarkus.pgreflex.config", literal(config));
    return new MavenCommand(project).runDevMode(all);
  }

  /** Quarkus would expand what follows a dollar sign. */
  private static String literal(Path path) {
    return path.toString().replace("$", "\\$");
  }

  private static int explain(Throwable failure, boolean signalled) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    if (signalled && cause instanceof IllegalStateException) {
      // Quarkus cannot start in a JVM that is shutting down.
      return ExitCode.OK;
    }
    Fault fault =
        cause instanceof ConfigurationException
            ? Fault.config(String.valueOf(cause.getMessage()), "")
            : Fault.setup("The host has failed: " + cause, "");
    return Main.report(fault, Main.writer(System.err));
  }

  /** A signal is the normal way to stop, yet the JVM would report 128 plus its number. */
  private static void haltIfZero(int exitCode) {
    if (exitCode == 0) {
      Runtime.getRuntime().halt(0);
    }
  }

  private static void requireFreePort(HostConfig config) {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(new InetSocketAddress(config.host(), config.port()));
    } catch (IOException e) {
      throw Fault.setup(
          "Cannot listen on %s:%d: %s.".formatted(config.host(), config.port(), e.getMessage()),
          "Stop what uses that port, or change port or host in the config.");
    }
  }
}
