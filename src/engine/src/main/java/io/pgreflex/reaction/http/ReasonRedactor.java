package io.pgreflex.reaction.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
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
  private static final String HIDDEN = "********";
  private static final int MAX_LENGTH = 500;
  private static final int SHORTEST_SECRET = 3;
  private static final Pattern BLANK = Pattern.compile("[\\s\\p{C}\\p{Z}\\x{FFFD}]+");
  private static final Pattern TAG = Pattern.compile("(?s)\\{\\{.*?}}");
  // A value without spaces in JSON, in a form or in XML.
  private static final Pattern VALUE = Pattern.compile("(?::\\s*\"|=\"?|>)([^\\s\"&<]{6,})");
  private static final Pattern WORD = Pattern.compile("([\\p{Alnum}]{8,})");
  private static final Pattern PIECE = Pattern.compile("(?s)(.{1,200})");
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
    String text = body;
    for (String secret : secrets(request)) {
      text = inAnyEncoding(secret).matcher(text).replaceAll(HIDDEN);
    }
    return StringUtils.abbreviate(BLANK.matcher(text).replaceAll(" ").strip(), MAX_LENGTH);
  }

  /** The longest come first, since one secret may contain another. */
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
    return all.stream()
        // A regex needs stack for each escape, so a long secret is hidden piece by piece.
        .flatMap(secret -> find(PIECE, secret))
        .filter(secret -> secret.length() >= SHORTEST_SECRET)
        .distinct()
        .sorted(Comparator.comparing(String::length).reversed())
        .toList();
  }

  private static Pattern inAnyEncoding(String secret) {
    return Pattern.compile(
        secret.codePoints().mapToObj(ReasonRedactor::spellings).collect(joining()));
  }

  /** JSON, URLs and HTML leave letters and digits as they are, and may escape all else. */
  private static String spellings(int character) {
    String plain = Character.toString(character);
    if (character < 128 && Character.isLetterOrDigit(character)) {
      return plain;
    }
    String inUrl = HexFormat.of().withPrefix("%").formatHex(plain.getBytes(UTF_8));
    String inJson = plain.chars().mapToObj("\\\\u%04x"::formatted).collect(joining());
    String itself = character == ' ' ? "[ +]" : Pattern.quote(plain);
    return "(?>(?i:%s|%s)|&#?\\w+;|\\\\?%s)".formatted(inUrl, inJson, itself);
  }

  private static Stream<String> find(Pattern pattern, @Nullable String text) {
    return pattern.matcher(Objects.toString(text, "")).results().map(found -> found.group(1));
  }
}
