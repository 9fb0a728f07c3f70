package io.pgreflex.fault;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses which known word a wrong one was meant to be. */
public final class SpellingHints {
  private SpellingHints() {}

  /** A sentence that suggests the closest known word, or else lists all of them. */
  public static String hint(String word, Collection<String> known) {
    String all =
        known.isEmpty() ? "There are none." : "Choose from: " + String.join(", ", known) + ".";
    return closest(word, known).map(meant -> "Did you mean " + meant + "?").orElse(all);
  }

  public static Optional<String> closest(String word, Collection<String> known) {
    var distance = new LevenshteinDistance(Math.max(2, Math.min(word.length() / 3, 5)));
    Function<String, Integer> edits = each -> distance.apply(letters(word), letters(each));
    return known.stream()
        .filter(each -> edits.apply(each) >= 0)
        .min(Comparator.comparing(edits))
        .or(() -> containing(letters(word).replaceFirst("y$", "ies"), known));
  }

  /** Finds baseUrl for url, and queries for query. */
  private static Optional<String> containing(String part, Collection<String> known) {
    return known.stream()
        .filter(each -> part.length() > 2 && letters(each).endsWith(part))
        .min(Comparator.comparingInt(String::length));
  }

  /** The word in lower case, without dashes and underscores. */
  public static String letters(String word) {
    return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
  }
}
