package io.pgreflex.yaml;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.lang.reflect.Type;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Converts text to the type that a record declares. YAML's own guess at a type plays no part. */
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
      return bool(text, key);
    } else if (type == Path.class) {
      return path(text, place);
    } else if (type.isEnum()) {
      return choice(text, type, key);
    }
    throw new BadSetting(unsupported(key, type));
  }

  static String unsupported(String key, Type type) {
    return "The kind declares %s as %s, which a config cannot hold. Correct its record."
        .formatted(key, type.getTypeName());
  }

  private static Number number(String text, Function<String, Number> parser, String key) {
    try {
      return parser.apply(text.strip());
    } catch (NumberFormatException e) {
      boolean digits = text.strip().matches("[-+]?\\d+");
      throw new BadSetting(key + (digits ? " is out of range." : " must be a whole number."));
    }
  }

  private static boolean bool(String text, String key) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new BadSetting(key + " must be true or false.");
    };
  }

  private static Path path(String text, ValueBinder place) {
    try {
      return place.file().resolve(place.key(), text);
    } catch (InvalidPathException e) {
      throw new BadSetting(place.key() + " is not a path that this system allows.");
    }
  }

  private static Object choice(String text, Class<?> type, String key) {
    List<String> names = SettingsKey.choices(type);
    for (int i = 0; i < names.size(); i++) {
      if (SpellingHints.letters(names.get(i)).equals(SpellingHints.letters(text.strip()))) {
        return type.getEnumConstants()[i];
      }
    }
    throw new BadSetting(key + " must be one of: " + String.join(", ", names) + ".");
  }
}
