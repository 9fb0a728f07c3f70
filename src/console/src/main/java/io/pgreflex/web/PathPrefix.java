package io.pgreflex.web;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.regex.Pattern;

/** Puts paths into a form that can be joined: empty, or with a slash first and none last. */
public final class PathPrefix {
  // These need no escaping in a URL, a route, a page or a cookie, and cannot name another origin.
  private static final Pattern PLAIN = Pattern.compile("(/[\\w~-][\\w.~-]*+)*+");

  private PathPrefix() {}

  public static String of(String path) {
    return ("/" + path + "/").replaceAll("/+", "/").replaceFirst("/$", "");
  }

  public static String ofSetting(String name, String path) {
    String prefix = of(path);
    if (!isPlain(prefix)) {
      throw new ConfigurationException(
          "quarkus.pgreflex.console.%s must be a path such as /tools/pgreflex, of letters, digits and the signs - _ . ~"
              .formatted(name));
    }
    return prefix;
  }

  static boolean isPlain(String prefix) {
    return PLAIN.matcher(prefix).matches();
  }

  /** Whether the path is the prefix or lies below it. */
  static boolean covers(String prefix, String path) {
    return path.startsWith(prefix)
        && (path.length() == prefix.length() || path.charAt(prefix.length()) == '/');
  }
}
