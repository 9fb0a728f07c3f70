package io.pgreflex.reaction.http;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.ExactJson;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The configured headers, and the checks that keep an event's text inside a header's value. */
final class HeaderTemplates {
  static final String CONTENT_TYPE = "content-type";
  private static final Pattern NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern UNSAFE = Pattern.compile("[^ -~]+");
  private static final Pattern RESERVED =
      Pattern.compile(
          "host|connection|upgrade|expect|te|trailer|transfer-encoding|content-length"
              + "|idempotency-key|webhook-(id|timestamp|signature)");

  private final Map<String, String> configured = new HashMap<>();

  HeaderTemplates(@Nullable String token, Map<String, String> headers) {
    headers.forEach((name, value) -> configured.put(setting(name, value, "headers", name), value));
    if (token != null && !token.isBlank()) {
      configured.put(setting("authorization", token.strip(), "token"), "Bearer " + token.strip());
    }
  }

  /** These may be credentials, and so are sent only to the origin of {@code baseUrl}. */
  Map<String, String> configured() {
    return configured;
  }

  /** Checks a header of the config, and returns its name in lower case. */
  static String setting(String name, String value, String... path) {
    if (UNSAFE.matcher(value).find()) {
      throw new BadSetting("A header's value must be printable ASCII, on one line.", path);
    }
    try {
      return name(name);
    } catch (Fault e) {
      throw new BadSetting(e.getMessage(), path);
    }
  }

  static String name(String given) {
    String name = given.toLowerCase(Locale.ROOT);
    if (!NAME.matcher(given).matches() || RESERVED.matcher(name).matches()) {
      throw Fault.data("The header " + ExactJson.write(given) + " cannot be set.", "");
    }
    return name;
  }

  /** Percent-encodes everything except printable ASCII. */
  static String escape(String text) {
    return UNSAFE.matcher(text).replaceAll(found -> WebhookUrls.escape(found.group()));
  }
}
