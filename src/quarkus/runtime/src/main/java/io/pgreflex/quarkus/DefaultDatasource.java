package io.pgreflex.quarkus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.QueryStringEncoder;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.quarkus.credentials.CredentialsProvider;
import io.quarkus.credentials.runtime.CredentialsProviderFinder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/** Reads the settings of the application's default datasource, by JDBC or reactive, as ours. */
public record DefaultDatasource(Config config) {
  public static final String JDBC_URL = "quarkus.datasource.jdbc.url";
  public static final String REACTIVE_URL = "quarkus.datasource.reactive.url";

  private static final String PREFIX = "quarkus.datasource.";
  private static final String OWN_DSN =
      "Give quarkus.pgreflex.dsn, as postgres://user:password@host/database.";
  private static final Pattern URL =
      Pattern.compile("(?s)(?:[\\w-]+:)*postgres(?:ql)?:(//[^?]*|[^?/]+)(\\?.*)?");

  // By each parameter that says who connects or how safely, libpq's keyword. The others only tune a
  // driver.
  private static final Map<String, String> KEYWORDS =
      Map.of(
          "user",
          "user",
          "password",
          "password",
          "sslmode",
          "sslmode",
          "sslrootcert",
          "sslrootcert",
          "sslcert",
          "sslcert",
          "sslkey",
          "sslkey",
          "sslpassword",
          "sslpassword",
          "sslNegotiation",
          "sslnegotiation",
          "channelBinding",
          "channel_binding");

  public ConnectionSettings settings() {
    String key =
        Stream.of(JDBC_URL, REACTIVE_URL)
            .filter(each -> value(each).isPresent())
            .findFirst()
            .orElseThrow(
                () ->
                    Fault.config(
                        "The @OnChange methods have no database.",
                        "Set "
                            + JDBC_URL
                            + " or "
                            + REACTIVE_URL
                            + ". "
                            + OWN_DSN.replace("Give", "Or give")));
    Matcher url =
        URL.matcher(value(key).orElseThrow().replaceAll(",(vertx-reactive:)?postgres.*", ""));
    if (!url.matches()) {
      throw Fault.config(key + " is not the URL of a PostgreSQL database.", OWN_DSN);
    }
    Map<String, String> given = properties(key.equals(JDBC_URL));
    new QueryStringDecoder(requireNonNullElse(url.group(2), ""), UTF_8, true, 1024, true)
        .parameters()
        .forEach((name, values) -> given.put(name, values.get(0)));
    if (given.containsKey("socketFactory")) {
      throw Fault.config(
          key + " connects through a socketFactory, which only JDBC can use.", OWN_DSN);
    }
    if (given.containsKey("ssl") && !"false".equals(given.get("ssl"))) {
      given.putIfAbsent(
          "sslmode",
          given.getOrDefault("sslfactory", "").endsWith("NonValidatingFactory")
              ? "require"
              : "verify-full");
    }
    String user = given.remove("user");
    String password = given.remove("password");
    String place = url.group(1);
    QueryStringEncoder dsn =
        new QueryStringEncoder("postgres:" + (place.startsWith("//") ? "" : "///") + place);
    new TreeMap<>(given)
        .forEach(
            (name, value) ->
                Optional.ofNullable(KEYWORDS.get(name))
                    .ifPresent(keyword -> dsn.addParam(keyword, value)));
    try {
      return new ConnectionSettings(
          dsn.toString(), null, null, null, user, password, null, null, null, null);
    } catch (BadSetting e) {
      throw Fault.config(key + ": " + e.getMessage(), "");
    }
  }

  /** What the application gives beside its URL, under the names of JDBC's parameters. */
  private Map<String, String> properties(boolean isJdbc) {
    Map<String, String> given = new HashMap<>();
    BiConsumer<String, String> copy =
        (key, name) -> value(PREFIX + key).ifPresent(value -> given.put(name, value));
    copy.accept("username", "user");
    copy.accept("password", "password");
    value(PREFIX + "credentials-provider")
        .ifPresent(
            provider -> {
              Map<String, String> credentials =
                  CredentialsProviderFinder.find(
                          value(PREFIX + "credentials-provider-name").orElse(null))
                      .getCredentials(provider);
              Stream.of(
                      CredentialsProvider.USER_PROPERTY_NAME,
                      CredentialsProvider.PASSWORD_PROPERTY_NAME)
                  .filter(credentials::containsKey)
                  .forEach(name -> given.put(name, credentials.get(name)));
            });
    if (isJdbc) {
      Stream.concat(KEYWORDS.keySet().stream(), Stream.of("ssl", "sslfactory", "socketFactory"))
          .forEach(name -> copy.accept("jdbc.additional-jdbc-properties." + name, name));
    } else {
      copy.accept("reactive.postgresql.ssl-mode", "sslmode");
      copy.accept("reactive.trust-certificate-pem.certs", "sslrootcert");
      copy.accept("reactive.key-certificate-pem.certs", "sslcert");
      copy.accept("reactive.key-certificate-pem.keys", "sslkey");
    }
    return given;
  }

  private Optional<String> value(String key) {
    return config.getOptionalValue(key, String.class);
  }
}
