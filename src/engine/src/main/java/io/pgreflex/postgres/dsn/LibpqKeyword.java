package io.pgreflex.postgres.dsn;

import io.pgreflex.fault.BadSetting;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The connection keywords of PostgreSQL 18's libpq, each with its variable and the values that we
 * honour. A variable is left out where nothing is lost by not reading it.
 */
public enum LibpqKeyword {
  HOST("PGHOST", "(?s)(?!@)(?!.*,@).*", "names, addresses or folders; not an abstract socket"),
  HOSTADDR("PGHOSTADDR", "[\\p{XDigit}.:,]*(%\\w+)?", "numeric addresses"),
  PORT("PGPORT", "\\d{0,5}(,\\d{0,5})*", "from 1 to 65535"),
  DBNAME("PGDATABASE"),
  USER("PGUSER"),
  PASSWORD("PGPASSWORD"),
  PASSFILE("PGPASSFILE"),
  SERVICE("PGSERVICE"),
  OPTIONS("PGOPTIONS"),
  APPLICATION_NAME("PGAPPNAME"),
  FALLBACK_APPLICATION_NAME(""),
  CLIENT_ENCODING("", "(?i)(UTF-?8|UNICODE|auto)?", "UTF8"),
  CONNECT_TIMEOUT("PGCONNECT_TIMEOUT", "-?\\d{1,9}", "a number of seconds"),
  TARGET_SESSION_ATTRS(
      "PGTARGETSESSIONATTRS",
      List.of("any", "read-write", "read-only", "primary", "standby", "prefer-standby")),
  LOAD_BALANCE_HOSTS("PGLOADBALANCEHOSTS", List.of("disable", "random")),

  KEEPALIVES("", "\\d{1,9}", "0 or 1"),
  KEEPALIVES_IDLE("", "\\d{1,4}", "a number of seconds, up to 9999"),
  KEEPALIVES_INTERVAL("", "\\d{1,4}", "a number of seconds, up to 9999"),
  KEEPALIVES_COUNT("", "\\d{1,2}", "a number up to 99"),
  TCP_USER_TIMEOUT("", "0", "0, since Java cannot set it. Use the keepalives keywords"),

  REQUIRE_AUTH(
      "PGREQUIREAUTH",
      "(M(,M)*|!M(,!M)*)?".replace("M", "(password|md5|gss|sspi|scram-sha-256|oauth|none)"),
      "a list of password, md5, scram-sha-256 and none, with a ! before all or none of them"),
  CHANNEL_BINDING("PGCHANNELBINDING", List.of("disable", "prefer", "require")),
  REQUIREPEER("PGREQUIREPEER"),

  SSLMODE(
      "PGSSLMODE", List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full")),
  SSLNEGOTIATION("PGSSLNEGOTIATION", List.of("postgres", "direct")),
  SSLROOTCERT("PGSSLROOTCERT"),
  SSLCRL("PGSSLCRL"),
  SSLCRLDIR("PGSSLCRLDIR"),
  SSLCERT("PGSSLCERT"),
  SSLKEY("PGSSLKEY"),
  SSLPASSWORD(""),
  SSLCERTMODE("PGSSLCERTMODE", List.of("disable", "allow", "require")),
  SSLSNI("PGSSLSNI", List.of("0", "1")),
  // No server since PostgreSQL 14 compresses, whatever the client asks for.
  SSLCOMPRESSION("", List.of("0", "1")),
  SSL_MIN_PROTOCOL_VERSION(
      "PGSSLMINPROTOCOLVERSION", "(?i)(TLSv1(\\.[123])?)?", "TLSv1.2 or TLSv1.3"),
  SSL_MAX_PROTOCOL_VERSION("PGSSLMAXPROTOCOLVERSION", "(?i)(TLSv1\\.[23])?", "TLSv1.2 or TLSv1.3"),

  MIN_PROTOCOL_VERSION("PGMINPROTOCOLVERSION", "3\\.0", "3.0, the version that pgreflex speaks"),
  MAX_PROTOCOL_VERSION("", List.of("3.0", "3.2", "latest")),
  GSSENCMODE("PGGSSENCMODE", "disable|prefer", "disable or prefer, since pgreflex has no GSSAPI"),
  GSSDELEGATION("", "0", "0, since pgreflex has no GSSAPI"),
  KRBSRVNAME,
  GSSLIB,
  REPLICATION,
  SSLKEYLOGFILE,
  SCRAM_CLIENT_KEY,
  SCRAM_SERVER_KEY,
  OAUTH_ISSUER,
  OAUTH_CLIENT_ID,
  OAUTH_CLIENT_SECRET,
  OAUTH_SCOPE;

  private final String variable;
  private final String pattern;
  private final String expected;

  /** A keyword that pgreflex refuses. */
  LibpqKeyword() {
    this("", "", "left out, since pgreflex does not support it");
  }

  LibpqKeyword(String variable) {
    this(variable, "[^\\x00]*", "text without a zero byte");
  }

  LibpqKeyword(String variable, List<String> choices) {
    this(variable, String.join("|", choices), "one of " + String.join(", ", choices));
  }

  LibpqKeyword(String variable, String pattern, String expected) {
    this.variable = variable;
    this.pattern = pattern;
    this.expected = expected;
  }

  public static Optional<LibpqKeyword> named(String name) {
    return Stream.of(values()).filter(each -> each.name().equalsIgnoreCase(name)).findFirst();
  }

  static List<String> supported() {
    return Stream.of(values()).filter(k -> !k.pattern.isEmpty()).map(String::valueOf).toList();
  }

  /** The keyword's environment variable, or empty if it has none. */
  String variable() {
    return variable;
  }

  boolean isSecret() {
    return name().matches(".*(PASSWORD|SECRET|_KEY)");
  }

  /** Whether this value makes us read a file or open a socket of our own machine. */
  public boolean isLocal(String value) {
    return switch (this) {
      case HOST -> Stream.of(value.split(",", -1)).anyMatch(host -> host.strip().startsWith("/"));
      case SSLROOTCERT -> !value.equals("system");
      case PASSFILE, SERVICE, SSLCERT, SSLKEY, SSLCRL, SSLCRLDIR -> true;
      default -> false;
    };
  }

  /**
   * Returns the value as it is to be used. The error does not quote it, as a misplaced quote may
   * have made a password part of it.
   *
   * @param key the config's key that the value comes from
   */
  public String check(String value, String key) {
    String usual = this == SSLMODE ? value.toLowerCase(Locale.ROOT).replace('_', '-') : value;
    if (!usual.matches(pattern) || (this == PORT && !arePorts(usual))) {
      throw new BadSetting(this + " must be " + expected + ".", key);
    }
    return usual;
  }

  private static boolean arePorts(String list) {
    return Stream.of(list.split(",", -1))
        .filter(port -> !port.isEmpty())
        .map(Integer::valueOf)
        .allMatch(port -> port >= 1 && port <= 65_535);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
