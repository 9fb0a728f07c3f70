package io.pgreflex.postgres;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.pgreflex.fault.BadSetting;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a connection URI. Unlike a URI library, and like libpq, it takes a password with unescaped
 * punctuation and a host with an underscore. Its errors never quote the text.
 */
final class Dsn {
  private static final Pattern URI =
      Pattern.compile(
          """
          postgres(?:ql)?://
          (?: (?<user>[^:@/?]*) (?: :(?<password>.*?) )? @ )?
          (?: \\[(?<ipv6>[^\\]]+)] | (?<host>[^:@/?]*) )
          (?: :(?<port>\\d{1,5}) )?
          (?: /(?<dbname>[^?@]*) )?
          (?: \\?(?<query>.*) )?
          """,
          Pattern.COMMENTS);
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private Dsn() {}

  /** The parts that are present, under libpq's keywords. */
  static Map<String, String> parse(String dsn) {
    // Only well-formed escapes are decoded, and a plus is not a space.
    String escaped = LONE_PERCENT.matcher(dsn.strip()).replaceAll("%25").replace("+", "%2B");
    Matcher uri = URI.matcher(escaped);
    if (!uri.matches()) {
      String problem =
          dsn.isBlank()
              ? "dsn is empty, so check any variable that it comes from."
              : dsn.startsWith("jdbc:")
                  ? "dsn must not start with jdbc:."
                  : "dsn is not a connection URI.";
      throw new BadSetting(
          problem + " Write it as postgres://user:password@host:5432/database.", "dsn");
    }
    Map<String, String> parts = new HashMap<>();
    for (String name : List.of("user", "password", "host", "ipv6", "port", "dbname")) {
      String part = uri.group(name);
      if (part != null && !part.isEmpty()) {
        parts.put(name.equals("ipv6") ? "host" : name, QueryStringDecoder.decodeComponent(part));
      }
    }
    new QueryStringDecoder(requireNonNullElse(uri.group("query"), ""), false)
        .parameters()
        .forEach((name, values) -> parts.put(name.toLowerCase(Locale.ROOT), values.get(0)));
    if (parts.containsKey("sslmode")) {
      Endpoint.sslMode(parts.get("sslmode"), "dsn");
    }
    return parts;
  }
}
