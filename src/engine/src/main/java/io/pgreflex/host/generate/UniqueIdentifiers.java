package io.pgreflex.host.generate;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Hands out ASCII names that differ by more than letter case, as the names of files must. */
final class UniqueIdentifiers {
  private final Set<String> taken = new HashSet<>();

  /** {@code order_items} gives {@code OrderItems}, with the prefix if no letter would lead. */
  static String pascalCase(String name, String prefix) {
    String words =
        Stream.of(StringUtils.stripAccents(name).split("[^A-Za-z0-9]+", -1))
            .map(word -> StringUtils.isAllUpperCase(word) ? word.toLowerCase(Locale.ROOT) : word)
            .map(StringUtils::capitalize)
            .collect(joining());
    return words.matches("[A-Za-z].*") ? words : prefix + words;
  }

  /** The name, with a number after it if it is taken. */
  String take(String wanted) {
    String name = wanted;
    for (int i = 2; !taken.add(name.toLowerCase(Locale.ROOT)); i++) {
      name = wanted + i;
    }
    return name;
  }
}
