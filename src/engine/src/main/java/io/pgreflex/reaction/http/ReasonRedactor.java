package io.pgreflex.reaction.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.pgreflex.fault.Redactor;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Shortens a receiver's error message to one line for a dead letter, and hides the configured
 * values in it. Receivers often repeat a request's URL, headers or body in their errors.
 */
final class ReasonRedactor {
  private static final int MAX_LENGTH = 500;
  private static final Pattern BLANK = Pattern.compile("[\\s\\p{C}\\p{Z}\\x{FFFD}]+");
  private static final Pattern TAG = Pattern.compile("(?s)\\{\\{.*?}}");
  // A value without spaces in JSON, in a form or in XML.
  private static final Pattern VALUE = Pattern.compile("(?::\\s*\"|=\"?|>)([^\\s\"&<]{6,})");
  private static final Pattern WORD = Pattern.compile("([\\p{Alnum}]{8,})");
  private static final Pattern SEGMENT = Pattern.compile("([^/]{8,})");
  private static final Pattern ARGUMENT = Pattern.compile("(?:^|&)(?:[^&=]*=)?([^&]+)");

  private final List<String> configured = new ArrayList<>();

  ReasonRedactor(HttpSettings settings) {
    for (String secret : StringUtils.split(Objects.toString(settings.signingSecret(), ""))) {
      configured.add(secret.replaceFirst("^whsec_", ""));
    }
    for (HttpSettings.Entry entry : settings.entries().toList()) {
      String withoutTags = TAG.matcher(Objects.toString(entry.body(), "")).replaceAll(" ");
      find(VALUE, withoutTags).forEach(configured::add);
    }
  }

  String reason(String body, WebhookRequest.Head request) {
    String text = new Redactor(secrets(request)).hide(body);
    return StringUtils.abbreviate(BLANK.matcher(text).replaceAll(" ").strip(), MAX_LENGTH);
  }

  private List<String> secrets(WebhookRequest.Head request) {
    List<String> all = new ArrayList<>(configured);
    for (Map.Entry<String, String> header : request.headers().entrySet()) {
      String value = header.getValue();
      if (!header.getKey().equals(HeaderTemplates.CONTENT_TYPE)) {
        all.add(value);
        all.add(value.replaceFirst("^\\w+ +", ""));
        find(WORD, value).forEach(all::add);
      }
    }
    URI url = request.url();
    all.add(url.getPath());
    find(SEGMENT, url.getPath()).forEach(all::add);
    find(ARGUMENT, url.getRawQuery()).map(QueryStringDecoder::decodeComponent).forEach(all::add);
    return all;
  }

  private static Stream<String> find(Pattern pattern, @Nullable String text) {
    return pattern.matcher(Objects.toString(text, "")).results().map(found -> found.group(1));
  }
}
