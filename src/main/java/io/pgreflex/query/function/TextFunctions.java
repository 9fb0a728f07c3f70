package io.pgreflex.query.function;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.Types;
import io.pgreflex.value.Type;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The functions on text. Lengths and places count characters, from 0. */
final class TextFunctions {
  private TextFunctions() {}

  static void addTo(Library library) {
    library.add("toupper", 1, Type.TEXT, a -> a.text(0).toUpperCase(Locale.ROOT));
    library.add("tolower", 1, Type.TEXT, a -> a.text(0).toLowerCase(Locale.ROOT));
    library.add("trim", 1, Type.TEXT, a -> a.text(0).strip());
    library.add("ltrim", 1, Type.TEXT, a -> a.text(0).stripLeading());
    library.add("rtrim", 1, Type.TEXT, a -> a.text(0).stripTrailing());
    library.add("replace", 3, Type.TEXT, a -> replace(a.text(0), a.text(1), a.text(2)));
    library.add("split", 2, Type.arrayOf(Type.TEXT), a -> split(a.text(0), a.text(1)));
    library.add("left", 2, Type.TEXT, a -> substring(a.text(0), 0, a.count(1)));
    library.add(
        "right",
        2,
        Type.TEXT,
        a -> substring(a.text(0), Math.max(0, length(a.text(0)) - a.count(1)), Long.MAX_VALUE));
    library.add(
        "substring",
        2,
        3,
        types -> Type.TEXT,
        a -> substring(a.text(0), a.count(1), a.size() > 2 ? a.count(2) : Long.MAX_VALUE));
    library.add("char_length", 1, Types.INTEGER, a -> length(a.text(0)));
    library.add("character_length", 1, Types.INTEGER, a -> length(a.text(0)));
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

  private static String replace(String text, String part, String replacement) {
    long removed = (long) text.length() - text.replace(part, "").length();
    long times = part.isEmpty() ? text.length() + 1L : removed / part.length();
    Arithmetic.limitCharacters(text.length() - removed + times * replacement.length());
    return text.replace(part, replacement);
  }

  private static List<String> split(String text, String separator) {
    return separator.isEmpty()
        ? text.codePoints().mapToObj(Character::toString).toList()
        : List.of(text.split(Pattern.quote(separator), -1));
  }
}
