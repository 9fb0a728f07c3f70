package io.pgreflex.web;

import io.pgreflex.quarkus.HostLifecycle;
import jakarta.inject.Singleton;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The token that opens the API and the console: the config's, or else a random one. */
@Singleton
public final class AdminToken {
  private static final Logger LOG = Logger.getLogger(AdminToken.class);
  // A system property outlives the restarts of dev mode, so its user stays signed in.
  private static final String PROPERTY = "pgreflex.random-token";
  private static final int BYTES = 24;

  private final String random =
      (String) System.getProperties().computeIfAbsent(PROPERTY, name -> generate());
  private final HostLifecycle lifecycle;
  private @Nullable Path file;

  AdminToken(HostLifecycle lifecycle) {
    this.lifecycle = lifecycle;
  }

  public String value() {
    return lifecycle.config().map(config -> config.input().adminToken()).orElse(random);
  }

  /** Gives a random token to the local user alone. The log, which others may read, never has it. */
  @SuppressWarnings("SystemConsoleNull") // See terminal().
  public void announce(String address) {
    Console terminal = terminal();
    if (!value().equals(random)) {
      LOG.infof("The console is at %s/console", address);
    } else if (terminal != null && isLocal()) {
      terminal.printf("Open the console: %s/console/enter?token=%s%n", address, random);
    } else {
      try {
        // Only the owner can read a temporary file.
        file = Files.writeString(Files.createTempFile("pgreflex-token-", ""), random + "\n");
        LOG.infof("The console is at %s/console and its token is in %s", address, file);
      } catch (IOException e) {
        LOG.warn(
            "The API and the console stay locked: there is nowhere to write a token. Set adminToken in the config.");
      }
    }
  }

  public void withdraw() {
    if (file != null && !file.toFile().delete()) {
      LOG.debugf("%s was not deleted.", file);
    }
  }

  // On Java 22 to 24 there is a console even when the output is redirected.
  private static @Nullable Console terminal() {
    int java = Runtime.version().feature();
    return java >= 22 && java <= 24 ? null : System.console();
  }

  /** In a container, even a terminal is copied to the log. */
  private static boolean isLocal() {
    String host = ConfigProvider.getConfig().getValue("quarkus.http.host", String.class);
    return Set.of("127.0.0.1", "localhost", "::1").contains(host);
  }

  private static String generate() {
    byte[] bytes = new byte[BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
