package io.pgreflex.web;

import io.quarkus.vertx.http.HttpServer;
import io.quarkus.vertx.http.HttpServerStart;
import io.quarkus.vertx.http.HttpsServerStart;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Says where the console is, and gives a random token to the local user alone. The log, which
 * others may read, never has a token.
 */
@Singleton
public final class ConsoleAnnouncer {
  private static final Logger LOG = Logger.getLogger(ConsoleAnnouncer.class);

  private final String host =
      ConfigProvider.getConfig().getValue("quarkus.http.host", String.class);
  private final AdminToken token;
  private final ConsolePaths paths;
  private final boolean automatic;
  private boolean done;
  private @Nullable Path file;

  ConsoleAnnouncer(AdminToken token, ConsolePaths paths, ConsoleConfig settings) {
    this.token = token;
    this.paths = paths;
    automatic = settings.announce();
  }

  /** Only the first call has an effect. The origin is such as http://localhost:8080. */
  @SuppressWarnings("SystemConsoleNull") // See terminal().
  public synchronized void announce(String origin) {
    if (done) {
      return;
    }
    done = true;
    String console = origin + paths.base() + ConsolePaths.PAGES;
    String random = token.ifRandom().orElse(null);
    Console terminal = terminal();
    if (random == null) {
      LOG.infof("The console is at %s", console);
    } else if (terminal != null && isLocal()) {
      terminal.printf("Open the console: %s/enter?token=%s%n", console, random);
    } else {
      try {
        // Only the owner can read a temporary file.
        file = Files.writeString(Files.createTempFile("pgreflex-token-", ""), random + "\n");
        LOG.infof("The console is at %s and its token is in %s", console, file);
      } catch (IOException e) {
        LOG.warn(
            "The API and the console stay locked: there is nowhere to write a token. Set adminToken in the config, or quarkus.pgreflex.console.token.");
      }
    }
  }

  // The port opens after the host has started, so the config's token is known by now.
  void onHttp(@ObservesAsync HttpServerStart event, HttpServer server) {
    announceAutomatically("http", server.getPort());
  }

  void onHttps(@ObservesAsync HttpsServerStart event, HttpServer server) {
    announceAutomatically("https", server.getSecurePort());
  }

  @PreDestroy
  synchronized void withdraw() {
    done = true;
    if (file != null && !file.toFile().delete()) {
      LOG.debugf("%s was not deleted.", file);
    }
  }

  private void announceAutomatically(String scheme, int port) {
    if (automatic) {
      announce("%s://%s:%s".formatted(scheme, host.contains(":") ? "[" + host + "]" : host, port));
    }
  }

  // On Java 22 to 24 there is a console even when the output is redirected.
  private static @Nullable Console terminal() {
    int java = Runtime.version().feature();
    return java >= 22 && java <= 24 ? null : System.console();
  }

  /** In a container, even a terminal is copied to the log. */
  private boolean isLocal() {
    return Set.of("127.0.0.1", "localhost", "::1").contains(host);
  }
}
