package io.pgreflex.postgres.dsn;

import static io.pgreflex.postgres.dsn.LibpqKeyword.CHANNEL_BINDING;
import static io.pgreflex.postgres.dsn.LibpqKeyword.DBNAME;
import static io.pgreflex.postgres.dsn.LibpqKeyword.HOST;
import static io.pgreflex.postgres.dsn.LibpqKeyword.HOSTADDR;
import static io.pgreflex.postgres.dsn.LibpqKeyword.PORT;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SERVICE;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSLCERTMODE;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSLMODE;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSLNEGOTIATION;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSLROOTCERT;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSL_MAX_PROTOCOL_VERSION;
import static io.pgreflex.postgres.dsn.LibpqKeyword.SSL_MIN_PROTOCOL_VERSION;
import static io.pgreflex.postgres.dsn.LibpqKeyword.USER;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Completes the keywords that a config gives, and checks that they fit together. */
public final class ConnectionKeywords {
  private ConnectionKeywords() {}

  /** As in libpq, what is left out comes from the service, else a variable, else the default. */
  static Map<LibpqKeyword, String> complete(
      Map<LibpqKeyword, String> given, Map<String, String> environment, Path home) {
    Map<LibpqKeyword, String> parts = new EnumMap<>(LibpqKeyword.class);
    parts.putAll(given);
    try {
      String service = parts.getOrDefault(SERVICE, environment.getOrDefault("PGSERVICE", ""));
      if (!service.isEmpty()) {
        ServiceFile.find(service, environment, home).forEach(parts::putIfAbsent);
      }
      for (LibpqKeyword keyword : LibpqKeyword.values()) {
        String value = environment.getOrDefault(keyword.variable(), "");
        if (!value.isEmpty()) {
          parts.computeIfAbsent(keyword, absent -> keyword.check(value, keyword.variable()));
        }
      }
      parts.values().removeIf(String::isEmpty);
      addDefaults(parts, environment);
      requireConsistent(parts, "The connection's settings, with libpq's variables");
    } catch (BadSetting wrong) {
      throw new Fault(FailureCode.BAD_CONFIG, wrong.path().get(0) + ": " + wrong.getMessage());
    }
    return parts;
  }

  /** Checks only the keywords that are present, so this can run before they are completed. */
  public static void requireConsistent(Map<LibpqKeyword, String> parts, String key) {
    int names = list(parts, HOST).size();
    int addresses = list(parts, HOSTADDR).size();
    int hosts = Math.max(names, addresses);
    int ports = list(parts, PORT).size();
    String mode = parts.getOrDefault(SSLMODE, "verify-full");
    boolean optionalTls = mode.matches("disable|allow|prefer");
    String problem = "";
    if (hosts > 0 && ports > 1 && ports != hosts) {
      problem = "There are %d ports for %d hosts. Give one, or one each.".formatted(ports, hosts);
    } else if (names > 0 && addresses > 0 && names != addresses) {
      problem = "host and hostaddr must be lists of the same length.";
    } else if ("system".equals(parts.get(SSLROOTCERT)) && !mode.equals("verify-full")) {
      problem =
          "sslrootcert=system needs sslmode=verify-full, as anyone can get such a certificate.";
    } else if ("direct".equals(parts.get(SSLNEGOTIATION)) && optionalTls) {
      problem = "sslnegotiation=direct needs sslmode=require, verify-ca or verify-full.";
    } else if (needsTls(parts) && mode.equals("disable")) {
      problem = "channel_binding=require and sslcertmode=require need TLS, but sslmode is disable.";
    } else if ("TLSv1.3".equalsIgnoreCase(parts.get(SSL_MIN_PROTOCOL_VERSION))
        && "TLSv1.2".equalsIgnoreCase(parts.get(SSL_MAX_PROTOCOL_VERSION))) {
      problem = "ssl_min_protocol_version is above ssl_max_protocol_version.";
    }
    if (!problem.isEmpty()) {
      throw new BadSetting(problem, key);
    }
  }

  static List<String> list(Map<LibpqKeyword, String> parts, LibpqKeyword keyword) {
    String text = parts.getOrDefault(keyword, "");
    return text.isEmpty() ? List.of() : List.of(text.split(",", -1));
  }

  private static void addDefaults(
      Map<LibpqKeyword, String> parts, Map<String, String> environment) {
    if (!parts.containsKey(HOSTADDR)) {
      parts.putIfAbsent(HOST, "localhost");
    }
    parts.putIfAbsent(PORT, "5432");
    parts.putIfAbsent(DBNAME, parts.computeIfAbsent(USER, none -> System.getProperty("user.name")));
    if ("system".equals(parts.get(SSLROOTCERT))) {
      parts.putIfAbsent(SSLMODE, "verify-full");
    }
    boolean required = environment.getOrDefault("PGREQUIRESSL", "").startsWith("1");
    String mode = parts.computeIfAbsent(SSLMODE, none -> required ? "require" : "prefer");
    // Such a login cannot succeed in plain text, so it is not tried.
    if (needsTls(parts) && mode.matches("allow|prefer")) {
      parts.put(SSLMODE, "require");
    }
  }

  private static boolean needsTls(Map<LibpqKeyword, String> parts) {
    return "require".equals(parts.get(CHANNEL_BINDING)) || "require".equals(parts.get(SSLCERTMODE));
  }
}
