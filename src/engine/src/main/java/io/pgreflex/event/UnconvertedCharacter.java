package io.pgreflex.event;

import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A placeholder, in a value's text, for a character of the database's encoding that Unicode lacks.
 * It is the character's bytes in hex, between two code points that no such encoding has. It passes
 * through queries and backlogs like any text, and is detected just before delivery.
 */
public final class UnconvertedCharacter {
  private static final String START = "\uFDD0";
  private static final String END = "\uFDD1";
  private static final Pattern MARK = Pattern.compile(START + "(\\p{XDigit}*)" + END + "?");

  private UnconvertedCharacter() {}

  public static String mark(byte[] character) {
    return START + HexFormat.of().formatHex(character) + END;
  }

  /** Replaces each placeholder with some text for its bytes. */
  public static String replace(String text, Function<byte[], String> replacement) {
    return MARK.matcher(text)
        .replaceAll(
            mark ->
                Matcher.quoteReplacement(
                    replacement.apply(HexFormat.of().parseHex(mark.group(1)))));
  }

  /** Why an event with a placeholder cannot be delivered. Only for sources that convert text. */
  public static Optional<String> in(Event event) {
    return in(event.relation(), event.after()).or(() -> in(event.relation(), event.before()));
  }

  private static Optional<String> in(Relation shape, @Nullable Tuple row) {
    for (int i = 0; row != null && i < row.size(); i++) {
      String text = row.isSent(i) ? row.text(i) : null;
      if (text != null && text.contains(START)) {
        Matcher mark = MARK.matcher(text);
        return Optional.of(
            ("The column %s of %s holds the character 0x%s, which the database's encoding cannot"
                    + " convert to UTF-8. Correct the value at the source, and discard this event.")
                .formatted(shape.columnName(i), shape.label(), mark.find() ? mark.group(1) : ""));
      }
    }
    return Optional.empty();
  }
}
