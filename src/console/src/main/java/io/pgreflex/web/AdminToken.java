package io.pgreflex.web;

import io.pgreflex.quarkus.HostLifecycle;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Singleton;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** The token that opens the API and the console: the setting's, the config's, or a random one. */
@Singleton
final class AdminToken {
  // A system property outlives the restarts of dev mode, so its user stays signed in.
  private static final String PROPERTY = "pgreflex.random-token";
  private static final int BYTES = 24;
  private static final int MIN_LENGTH = 16;

  private final String random =
      (String) System.getProperties().computeIfAbsent(PROPERTY, name -> generate());
  private final HostLifecycle lifecycle;
  private final Optional<String> setting;

  AdminToken(HostLifecycle lifecycle, ConsoleConfig settings) {
    this.lifecycle = lifecycle;
    setting = settings.token().map(String::strip);
    if (setting.filter(token -> token.length() < MIN_LENGTH).isPresent()) {
      throw new ConfigurationException(
          "quarkus.pgreflex.console.token must have at least " + MIN_LENGTH + " characters.");
    }
  }

  String value() {
    return setting
        .or(() -> lifecycle.config().map(config -> config.input().adminToken()))
        .orElse(random);
  }

  /** The token in force, if it is the random one. No other may be shown. */
  Optional<String> ifRandom() {
    return Optional.of(random).filter(value()::equals);
  }

  private static String generate() {
    byte[] bytes = new byte[BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
