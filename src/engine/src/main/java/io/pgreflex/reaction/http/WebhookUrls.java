package io.pgreflex.reaction.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.reaction.HostAndPort;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves and checks the URLs of requests. Messages show only the origin, since a path or a query
 * may be a secret.
 */
final class WebhookUrls {
  private static final Pattern ABSOLUTE = Pattern.compile("[a-zA-Z][\\w+.-]*:.*", Pattern.DOTALL);
  // A server may decode and resolve dot segments, and so leave the allowed path.
  private static final Pattern DOT_SEGMENT = Pattern.compile("[/\\\\]\\.\\.?([/\\\\;]|$)");
  private static final int MAX_LENGTH = 8192;

  private final URI base;
  private final List<URI> allowed = new ArrayList<>();

  WebhookUrls(String baseUrl, List<String> allowedUrls) {
    base = setting(baseUrl, "baseUrl");
    allowed.add(base);
    for (int i = 0; i < allowedUrls.size(); i++) {
      allowed.add(setting(allowedUrls.get(i), "allowedUrls", String.valueOf(i)));
    }
  }

  URI base() {
    return base;
  }

  /** Resolves a URL against the base URL. One that is not allowed is a fault of kind DATA. */
  URI resolve(String url) {
    URI target = parse(ABSOLUTE.matcher(url).matches() ? url : belowBase(url));
    if (allowed.stream().noneMatch(prefix -> isBelow(target, prefix))) {
      throw Fault.data(
          "Its URL, at %s, is below neither baseUrl nor any of allowedUrls."
              .formatted(origin(target)),
          "Add it to allowedUrls if it is meant.");
    }
    return target;
  }

  boolean isAtBase(URI target) {
    return origin(target).equals(origin(base));
  }

  static String origin(URI url) {
    return url.getScheme().toLowerCase(Locale.ROOT) + "://" + server(url);
  }

  /** The server of a URL that this class has checked. */
  static HostAndPort server(URI url) {
    return requireNonNull(serverOrNull(url));
  }

  private static @Nullable HostAndPort serverOrNull(URI url) {
    int usual = isSecure(url) ? 443 : 80;
    if (url.getHost() != null && url.getPort() != 0 && url.getPort() <= 0xFFFF) {
      int port = url.getPort() < 0 ? usual : url.getPort();
      return new HostAndPort(url.getHost().toLowerCase(Locale.ROOT), port);
    }
    return url.getAuthority() == null ? null : HostAndPort.parse(url.getAuthority(), usual);
  }

  static boolean isSecure(URI url) {
    return "https".equalsIgnoreCase(url.getScheme());
  }

  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private String belowBase(String url) {
    String path = base.getRawPath();
    if (!url.isEmpty() && !url.startsWith("?")) {
      path = path.replaceFirst("/$", "") + (url.startsWith("/") ? "" : "/");
    }
    String query =
        base.getRawQuery() == null ? "" : (url.contains("?") ? "&" : "?") + base.getRawQuery();
    return base.getScheme() + "://" + base.getRawAuthority() + path + url + query;
  }

  private static boolean isBelow(URI target, URI prefix) {
    String folder = prefix.getRawPath().replaceFirst("/?$", "/");
    return origin(target).equals(origin(prefix)) && (target.getRawPath() + "/").startsWith(folder);
  }

  private static URI setting(String url, String... path) {
    try {
      return parse(url.strip());
    } catch (Fault e) {
      throw new BadSetting(e.getMessage(), path);
    }
  }

  private static URI parse(String text) {
    URI url;
    try {
      url = new URI(new URI(text).toASCIIString());
    } catch (URISyntaxException e) {
      throw refusal("is malformed: " + e.getReason());
    }
    HostAndPort server = serverOrNull(url);
    if (String.valueOf(url.getRawAuthority()).contains("@")) {
      throw refusal("must hold no user or password; use token or headers");
    } else if (server == null || !(isSecure(url) || "http".equalsIgnoreCase(url.getScheme()))) {
      throw refusal("must start with http:// or https:// and a host");
    } else if (isSecure(url) && !server.canUseTls()) {
      throw refusal("has a _ in its host, which no certificate can match; use another name for it");
    } else if (DOT_SEGMENT.matcher(url.getPath()).find()) {
      throw refusal("must have no . or .. in its path");
    } else if (text.length() > MAX_LENGTH) {
      throw refusal("is longer than " + MAX_LENGTH + " characters");
    }
    return url;
  }

  private static Fault refusal(String reason) {
    return Fault.data("The URL " + reason + ".", "");
  }
}
