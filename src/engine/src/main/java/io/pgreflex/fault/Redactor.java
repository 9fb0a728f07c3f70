package io.pgreflex.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Hides known secrets in a message that others wrote, even where they are escaped. */
public record Redactor(List<String> secrets) {
  public static final String HIDDEN = "********";
  public static final Redactor NONE = new Redactor(List.of());

  private static final int SHORTEST_SECRET = 3;
  // A regex needs stack for each escape, so a long secret is hidden piece by piece.
  private static final Pattern PIECE = Pattern.compile("(?s).{1,200}");

  /** Puts the longest first, since one secret may contain another. */
  public Redactor {
    secrets =
        secrets.stream()
            .flatMap(secret -> PIECE.matcher(secret).results().map(MatchResult::group))
            .filter(secret -> secret.length() >= SHORTEST_SECRET)
            .distinct()
            .sorted(Comparator.comparing(String::length).reversed())
            .toList();
  }

  public String hide(String text) {
    for (String secret : secrets) {
      text = inAnyEncoding(secret).matcher(text).replaceAll(HIDDEN);
    }
    return text;
  }

  /** The failure itself, or a copy without its causes if it or one of them shows a secret. */
  public Throwable hide(Throwable failure) {
    String trace = secrets.isEmpty() ? "" : ExceptionUtils.getStackTrace(failure);
    if (hide(trace).equals(trace)) {
      return failure;
    }
    Throwable copy = new Exception(hide(failure.toString()));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  private static Pattern inAnyEncoding(String secret) {
    return Pattern.compile(secret.codePoints().mapToObj(Redactor::spellings).collect(joining()));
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
}
