package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import io.pgreflex.value.Durations;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The URI of a trigger or a step. No URI library can read it, because its dsn is a whole URI that
 * is not escaped, with a password and a query of its own. Errors never quote a value.
 */
public final class EndpointUri {
  private static final String NAMES =
      "dsn|driver|channel|pollInterval|pollSince|query|outputType|batch|transacted|key|file|columns"
          + "|format|header|delimiter|null|quote|escape|encoding|dateOrder|stream|repeatCount|period|delay"
          + "|at|zone|missed";
  private static final Pattern SHAPE = Pattern.compile("(?s)([a-z]+)://(.*?)(?:\\?(\\w+=.*))?");
  private static final Pattern NEXT = Pattern.compile("&(?=(?:" + NAMES + ")=)");
  private static final Pattern OTHER = Pattern.compile("[&?](\\w+)=");
  private static final int MAX_DAYS = 365;

  private final String scheme;
  private final String path;
  private final Map<String, String> parameters = new LinkedHashMap<>();
  private final Set<String> asked = new TreeSet<>();

  /** Throws a {@link BadSetting} without a path, as do all the methods of this class. */
  public EndpointUri(String text) {
    Matcher uri = SHAPE.matcher(text.strip());
    if (!uri.matches()) {
      throw new BadSetting("This is not a URI such as postgres://table/insert?dsn=...");
    }
    scheme = uri.group(1);
    path = decode(uri.group(2));
    if (uri.group(3) != null) {
      NEXT.splitAsStream(uri.group(3)).forEach(this::read);
    }
  }

  public String scheme() {
    return scheme;
  }

  public String path() {
    return path;
  }

  /** The path before its last slash: a table or a channel. */
  public String subject() {
    return path.contains("/") ? path.substring(0, path.lastIndexOf('/')) : path;
  }

  /** The path after its last slash, or empty if it has none. */
  public String operation() {
    return path.contains("/") ? path.substring(path.lastIndexOf('/') + 1) : "";
  }

  /** The database of a postgres:// or sql:// URI. */
  public ConnectionSettings database() {
    String driver = requireNonNullElse(text("driver"), "pgx");
    if (!List.of("pgx", "postgres", "postgresql").contains(driver)) {
      throw new BadSetting("driver must be pgx, since only PostgreSQL is spoken.");
    }
    String dsn = text("dsn");
    if (dsn == null) {
      throw new BadSetting("The URI needs ?dsn=postgres://user:password@host:5432/database.");
    }
    return ConnectionSettings.of(dsn);
  }

  public @Nullable String text(String name) {
    asked.add(name);
    return parameters.get(name);
  }

  /** A comma-separated list. */
  public List<String> list(String name) {
    String text = text(name);
    return text == null ? List.of() : Stream.of(text.split(",", -1)).map(String::strip).toList();
  }

  public @Nullable Boolean flag(String name) {
    String text = text(name);
    if (text != null && !text.matches("(?i)true|false")) {
      throw new BadSetting(name + " must be true or false.");
    }
    return text == null ? null : Boolean.valueOf(text);
  }

  public @Nullable Integer number(String name) {
    String text = text(name);
    if (text != null && !text.matches("\\d{1,9}")) {
      throw new BadSetting(name + " must be a whole number of up to 9 digits.");
    }
    return text == null ? null : Integer.valueOf(text);
  }

  /** A number without a unit is in milliseconds. */
  public Duration duration(String name, Duration otherwise) {
    String text = text(name);
    if (text == null) {
      return otherwise;
    }
    Duration given = Durations.parse(text.matches("\\d+") ? text + "ms" : text);
    if (given == null || given.isNegative() || given.toDays() > MAX_DAYS) {
      throw new BadSetting(
          name + " must be a duration such as 500ms, 30s or 1h30m, of up to a year.");
    }
    return given.truncatedTo(ChronoUnit.MILLIS);
  }

  /** Throws if the URI has a parameter that no caller has read. */
  public void finish() {
    for (String name : parameters.keySet()) {
      if (!asked.contains(name)) {
        throw new BadSetting(
            "The parameter %s is not known here. Choose from: %s."
                .formatted(name, String.join(", ", asked)));
      }
    }
  }

  private void read(String pair) {
    String name = pair.substring(0, pair.indexOf('='));
    String value = pair.substring(name.length() + 1);
    boolean dsn = name.equals("dsn");
    Matcher other =
        OTHER.matcher(value).region(dsn ? value.lastIndexOf('@') + 1 : 0, value.length());
    while (other.find()) {
      boolean joined = value.charAt(other.start()) == '&';
      if (dsn && belongsToDsn(other.group(1))) {
        if (joined && value.indexOf('?', other.regionStart()) < 0) {
          value = value.substring(0, other.start()) + "?" + value.substring(other.start() + 1);
        }
      } else if (joined || dsn) {
        parameters.putIfAbsent(other.group(1), "");
        if (!joined && other.group(1).matches(NAMES)) {
          throw new BadSetting("Write & before " + other.group(1) + ", not a second ?.");
        }
      }
    }
    if (parameters.put(name, dsn ? value : decode(value)) != null) {
      throw new BadSetting("The parameter " + name + " is given twice.");
    }
  }

  /** Every name that starts with ssl counts, so that the dsn's parser can report a misspelling. */
  private static boolean belongsToDsn(String name) {
    return name.startsWith("ssl") || LibpqKeyword.named(name).isPresent();
  }

  /** Only well-formed escapes are decoded, and a plus is not a space. */
  private static String decode(String text) {
    String decoded =
        QueryStringDecoder.decodeComponent(
            text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"));
    if (decoded.contains("\uFFFD") || decoded.contains("\0")) {
      throw new BadSetting(
          "The URI has a % before two hex digits that is no character. Write that % as %25.");
    }
    return decoded;
  }
}
