package io.pgreflex.reaction;

import java.net.IDN;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The server that a URL names. {@link java.net.URI} finds no host in names that are common among
 * containers, such as {@code my_app} or {@code app.1}, or in one that is not ASCII.
 *
 * @param host in lower case and ASCII; an IPv6 address keeps its brackets
 */
public record HostAndPort(String host, int port) {
  private static final Pattern SHAPE =
      Pattern.compile("(\\[[\\p{XDigit}:.]+]|(?U:[\\w.-]+))(?::(\\d{0,5}))?");

  /** Returns null unless the text is a host with an optional port. */
  public static @Nullable HostAndPort parse(String text, int defaultPort) {
    Matcher parts = SHAPE.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    String digits = parts.group(2);
    int port = digits == null || digits.isEmpty() ? defaultPort : Integer.parseInt(digits);
    try {
      String host = IDN.toASCII(parts.group(1)).toLowerCase(Locale.ROOT);
      return port < 1 || port > 0xFFFF ? null : new HostAndPort(host, port);
    } catch (IllegalArgumentException emptyOrLongLabel) {
      return null;
    }
  }

  /** The JVM refuses to check a certificate against a name that has an underscore. */
  public boolean canUseTls() {
    return !host.contains("_");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
