package io.pgreflex.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * How a reaction's deliveries differ from what the source committed.
 *
 * @param reordered the keys whose changes came in another order
 */
record Verdict(int lost, int doubled, int reordered) {
  static final Verdict CLEAN = new Verdict(0, 0, 0);

  /** Each change is "id|operation|version", in the order of commit or of delivery. */
  static Verdict of(List<String> committed, List<String> delivered) {
    Map<String, Integer> surplus = new HashMap<>();
    delivered.forEach(change -> surplus.merge(change, 1, Integer::sum));
    committed.forEach(change -> surplus.merge(change, -1, Integer::sum));
    Map<String, List<String>> expected = byKey(committed);
    return new Verdict(
        surplus.values().stream().mapToInt(n -> Math.max(0, -n)).sum(),
        surplus.values().stream().mapToInt(n -> Math.max(0, n)).sum(),
        (int)
            byKey(delivered).entrySet().stream()
                .filter(
                    key ->
                        isShuffled(expected.getOrDefault(key.getKey(), List.of()), key.getValue()))
                .count());
  }

  /** Whether neither is the other with some changes left out. */
  private static boolean isShuffled(List<String> expected, List<String> actual) {
    return !isSubsequence(expected, actual) && !isSubsequence(actual, expected);
  }

  private static boolean isSubsequence(List<String> part, List<String> whole) {
    int found = 0;
    for (String change : whole) {
      found += found < part.size() && part.get(found).equals(change) ? 1 : 0;
    }
    return found == part.size();
  }

  private static Map<String, List<String>> byKey(List<String> changes) {
    return changes.stream()
        .collect(Collectors.groupingBy(change -> change.substring(0, change.indexOf('|'))));
  }
}
