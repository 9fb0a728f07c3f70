package io.pgreflex.yaml;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Gives text the type that a record asks for. YAML's own guess at a type plays no part. */
final class ScalarBinder {
  private ScalarBinder() {}

  static Object convert(String text, Class<?> type, ValueBinder place) {
    String key = place.key();
    if (type == String.class) {
      return text;
    } else if (type == Integer.class || type == int.class) {
      return number(text, Integer::valueOf, key);
    } else if (type == Long.class || type == long.class) {
      return number(text, Long::valueOf, key);
    } else if (type == Boolean.class || type == boolean.class) {
      return truth(text, key);
    } else if (type == Path.class) {
      return path(text, place);
    } else if (type.isEnum()) {
      return choice(text, type, key);
    }
    throw new IllegalArgumentException(key + " has the unsupported type " + type);
  }

  private static Number number(String text, Function<String, Number> parser, String key) {
    try {
      return parser.apply(text.strip());
    } catch (NumberFormatException e) {
      boolean digits = text.strip().matches("[-+]?\\d+");
      throw new BadSetting(key + (digits ? " is out of range." : " must be a whole number."));
    }
  }

  private static boolean truth(String text, String key) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new BadSetting(key + " must be true or false.");
    };
  }

  private static Path path(String text, ValueBinder place) {
    try {
      return place.document().resolve(place.key(), text);
    } catch (InvalidPathException e) {
      throw new BadSetting(place.key() + " is not a path that this system allows.");
    }
  }

  private static Object choice(String text, Class<?> type, String key) {
    List<String> names = new ArrayList<>();
    for (Object constant : type.getEnumConstants()) {
      String name = ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-');
      if (SpellingHints.letters(name).equals(SpellingHints.letters(text.strip()))) {
        return constant;
      }
      names.add(name);
    }
    throw new BadSetting(key + " must be one of: " + String.join(", ", names) + ".");
  }
}
