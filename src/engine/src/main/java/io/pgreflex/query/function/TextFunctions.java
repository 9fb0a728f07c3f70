package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.INTEGER;
import static io.pgreflex.value.ColumnType.TEXT;
import static io.pgreflex.value.ColumnType.arrayOf;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.function.BuiltinFunction.Body;
import io.pgreflex.query.state.TransientMemory;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The functions on text. Lengths and positions count code points, from 0. */
final class TextFunctions {
  private static final int PART_BYTES = 64;

  private TextFunctions() {}

  static void addTo(FunctionLibrary library) {
    library.add("toupper", 1, TEXT, a -> a.text(0).toUpperCase(Locale.ROOT));
    library.add("tolower", 1, TEXT, a -> a.text(0).toLowerCase(Locale.ROOT));
    library.add("trim", 1, TEXT, a -> a.text(0).strip());
    library.add("ltrim", 1, TEXT, a -> a.text(0).stripLeading());
    library.add("rtrim", 1, TEXT, a -> a.text(0).stripTrailing());
    library.add("replace", 3, TEXT, a -> replace(a.text(0), a.text(1), a.text(2)));
    library.add("split", 2, arrayOf(TEXT), a -> split(a.text(0), a.text(1)));
    library.add("left", 2, TEXT, a -> substring(a.text(0), 0, a.count(1)));
    library.add("right", 2, TEXT, a -> right(a.text(0), a.count(1)));
    Body part = a -> substring(a.text(0), a.count(1), a.size() > 2 ? a.count(2) : Long.MAX_VALUE);
    library.add("substring", 2, 3, types -> TEXT, part);
    library.add("char_length", 1, INTEGER, a -> length(a.text(0)));
    library.add("character_length", 1, INTEGER, a -> length(a.text(0)));
  }

  static long length(String text) {
    return text.codePointCount(0, text.length());
  }

  private static String substring(String text, long start, long count) {
    long length = length(text);
    long first = Math.min(start, length);
    int from = text.offsetByCodePoints(0, (int) first);
    return text.substring(
        from, text.offsetByCodePoints(from, (int) Math.min(count, length - first)));
  }

  private static String right(String text, long count) {
    return substring(text, Math.max(0, length(text) - count), Long.MAX_VALUE);
  }

  private static String replace(String text, String part, String replacement) {
    long times = part.isEmpty() ? text.length() + 1L : StringUtils.countMatches(text, part);
    Arithmetic.limitCharacters(text.length() + times * (replacement.length() - part.length()));
    return text.replace(part, replacement);
  }

  private static List<String> split(String text, String separator) {
    long parts =
        separator.isEmpty() ? text.length() : StringUtils.countMatches(text, separator) + 1L;
    TransientMemory.require(PART_BYTES * parts);
    return separator.isEmpty()
        ? text.codePoints().mapToObj(Character::toString).toList()
        : List.of(text.split(Pattern.quote(separator), -1));
  }
}
