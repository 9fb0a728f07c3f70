package io.pgreflex.postgres.dsn;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a connection string in either of libpq's syntaxes. Unlike a URI library, it takes several
 * hosts, a host with an underscore, and a password with unescaped punctuation. Its errors never
 * quote a value.
 */
public final class Dsn {
  private static final String HOST = "(?:\\[([^\\]]+)]|([^:@/?,\\[]*))(?::(\\d*))?";
  private static final Pattern ONE_HOST = Pattern.compile(HOST);
  // The user and the password are as short as the rest allows, so a parameter may hold an @.
  private static final Pattern URI =
      Pattern.compile(
          """
          postgres(?:ql)?://
          (?: (?<user>[^:/?]*?) (?: :(?<password>.*?) )? @ )??
          (?<hosts> HOST (?: ,HOST )* )
          (?: /(?<dbname>[^?@]*) )?
          (?: \\?(?<query>[^=@]*(?:=.*)?) )?
          """
              .replace("HOST", HOST),
          Pattern.COMMENTS);
  // libpq would take this @ for a part of the database's name, and URI for the end of a password.
  private static final Pattern AMBIGUOUS =
      Pattern.compile(
          "postgres(?:ql)?://(?:[^/@]*@[^/@?]*|[^:/@?]*(?::\\d+)?)/[^/?]*@[^/?]*(?:\\?.*)?");
  private static final Pattern PAIR =
      Pattern.compile(
          "(?s)\\s*([^\\s=]+)\\s*=\\s*+(?:'((?:[^'\\\\]++|\\\\.)*+)'|(?!')((?:[^\\s\\\\]++|\\\\.?)*+))");
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final String FORMS =
      " Write it as postgres://user:password@host:5432/database, or as host=... dbname=...";

  private final Map<LibpqKeyword, String> parts = new EnumMap<>(LibpqKeyword.class);
  private boolean asksForTls;
  private boolean afterSecret;

  private Dsn() {}

  /** The parts that are present. An empty one stands for the default. */
  public static Map<LibpqKeyword, String> parse(String text) {
    String dsn = text.strip();
    Dsn reader = new Dsn();
    Matcher uri = URI.matcher(dsn);
    if (AMBIGUOUS.matcher(dsn).matches()) {
      throw bad("dsn can be read in two ways. Write an @ within a name or a password as %40.");
    } else if (uri.matches()) {
      reader.readUri(uri);
    } else if (dsn.matches("(?s)[\\w-]+\\s*=.*")) {
      reader.readPairs(dsn);
    } else if (dsn.isEmpty()) {
      throw bad("dsn is empty, so check any variable that it comes from." + FORMS);
    } else if (dsn.startsWith("jdbc:")) {
      throw bad("dsn must not start with jdbc:." + FORMS);
    } else {
      throw bad("dsn is not a connection URI." + FORMS);
    }
    if (reader.asksForTls) {
      String mode = reader.parts.computeIfAbsent(LibpqKeyword.SSLMODE, none -> "require");
      if (!mode.matches("require|verify.*")) {
        throw bad("dsn asks for TLS with ssl or requiressl, but its sslmode does not. Keep one.");
      }
    }
    return reader.parts;
  }

  private void readUri(Matcher uri) {
    List<String> hosts = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String each : uri.group("hosts").split(",", -1)) {
      Matcher host = ONE_HOST.matcher(each);
      if (!host.matches()) {
        throw bad("dsn has a comma within an address." + FORMS);
      }
      hosts.add(requireNonNullElse(host.group(1), host.group(2)));
      ports.add(requireNonNullElse(host.group(3), ""));
    }
    putIfGiven(LibpqKeyword.USER, uri.group("user"));
    putIfGiven(LibpqKeyword.PASSWORD, uri.group("password"));
    putIfGiven(LibpqKeyword.HOST, String.join(",", hosts));
    putIfGiven(LibpqKeyword.PORT, String.join("", ports).isEmpty() ? "" : String.join(",", ports));
    putIfGiven(LibpqKeyword.DBNAME, uri.group("dbname"));
    String query = requireNonNullElse(uri.group("query"), "");
    // Before an @, what looks like a parameter may be the middle of a password.
    afterSecret = query.contains("@");
    for (String parameter : query.split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (pair.length == 2) {
        put(decode(pair[0]), decode(pair[1]));
      } else if (!parameter.isEmpty()) {
        throw bad("dsn has a parameter without =. Write an & within a value as %26.");
      }
    }
  }

  private void readPairs(String dsn) {
    Matcher pair = PAIR.matcher(dsn);
    for (int at = 0; at < dsn.length(); at = pair.end()) {
      if (!pair.region(at, dsn.length()).lookingAt()) {
        throw bad(
            "dsn has a word without =, or a quote that is not closed. Put a value that has spaces in single quotes, and write a quote within it as \\'.");
      }
      String value = requireNonNullElse(pair.group(2), pair.group(3));
      // An empty variable or semicolons cause this. Messages would show the password as a name.
      if (!pair.group(1).matches("(?i).*password") && value.matches("(?is).*password\\s*=.*")) {
        throw bad(
            "dsn has a password within another value. Separate the pairs with spaces, and write an empty value as ''.");
      }
      put(pair.group(1), value.replaceAll("(?s)\\\\(.?)", "$1"));
    }
  }

  private void putIfGiven(LibpqKeyword keyword, @Nullable String escaped) {
    if (escaped != null && !escaped.isEmpty()) {
      parts.put(keyword, keyword.check(decode(escaped), "dsn"));
    }
  }

  private void put(String name, String value) {
    if (name.equalsIgnoreCase("ssl")) {
      if (!value.equals("true")) {
        throw bad("ssl in a dsn can only be true. Use sslmode.");
      }
      asksForTls = true;
    } else if (name.equalsIgnoreCase("requiressl")) {
      asksForTls |= !value.equals("0");
    } else {
      LibpqKeyword keyword = LibpqKeyword.named(name).orElseThrow(() -> unknown(name));
      parts.put(keyword, keyword.check(value, "dsn"));
      afterSecret = keyword.isSecret();
    }
  }

  private BadSetting unknown(String name) {
    Optional<String> meant = SpellingHints.closest(name, LibpqKeyword.supported());
    if (!name.matches("[\\w.-]+") || (afterSecret && meant.isEmpty())) {
      return bad(
          "dsn has a parameter that libpq does not know. It is not shown, as it may be part of a password. If so, escape or quote the password.");
    }
    String remedy = meant.map(it -> "Did you mean " + it + "?").orElse("Remove it.");
    return bad("dsn has the parameter %s, which libpq does not know. %s".formatted(name, remedy));
  }

  /** Only well-formed escapes are decoded, and a plus is not a space. */
  private static String decode(String text) {
    return QueryStringDecoder.decodeComponent(
        LONE_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"));
  }

  private static BadSetting bad(String problem) {
    return new BadSetting(problem, "dsn");
  }
}
