package io.pgreflex.query.plan;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words the end of a message about an unknown name. */
public final class Spelling {
  private static final int MAX_LISTED = 12;

  private Spelling() {}

  /** The name that was likely meant, or else the choices if they are few; after a space. */
  public static String advice(String unknown, Collection<String> known) {
    List<String> names = known.stream().distinct().sorted().toList();
    return names.stream()
        .min(Comparator.comparingInt(name -> distance(unknown, name)))
        .filter(name -> distance(unknown, name) <= Math.min(3, (unknown.length() + 1) / 2))
        .map(name -> " Did you mean " + name + "?")
        .orElse(
            names.isEmpty() || names.size() > MAX_LISTED
                ? ""
                : " Known: " + String.join(", ", names) + ".");
  }

  private static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(a.toLowerCase(Locale.ROOT), b.toLowerCase(Locale.ROOT));
  }
}
