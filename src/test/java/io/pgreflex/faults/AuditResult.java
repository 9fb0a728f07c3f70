package io.pgreflex.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a reaction's deliveries differ from what the source committed.
 *
 * @param reordered the keys whose changes came in another order
 */
record AuditResult(int lost, int doubled, int reordered) {
  static final AuditResult CLEAN = new AuditResult(0, 0, 0);

  /** Each change is "id|operation|version", in the order of commit or of delivery. */
  static AuditResult of(List<String> committed, List<String> delivered) {
    Map<String, Integer> surplus = new HashMap<>();
    delivered.forEach(change -> surplus.merge(change, 1, Integer::sum));
    committed.forEach(change -> surplus.merge(change, -1, Integer::sum));
    Map<String, List<String>> expected = byKey(committed);
    return new AuditResult(
        surplus.values().stream().mapToInt(n -> Math.max(0, -n)).sum(),
        surplus.values().stream().mapToInt(n -> Math.max(0, n)).sum(),
        (int)
            byKey(delivered).entrySet().stream()
                .filter(
                    key ->
                        isShuffled(expected.getOrDefault(key.getKey(), List.of()), key.getValue()))
                .count());
  }

  /**
   * For a follower of a query, which after a gap gets only the difference. Each change must fit the
   * rows that it has by then, and they must end up as the source's.
   *
   * @param before each row's version by id, when the deliveries began
   */
  static AuditResult ofRows(
      Map<String, String> before, List<String> delivered, Map<String, String> after) {
    Map<String, String> rows = new HashMap<>(before);
    int misfits = 0;
    for (String change : delivered) {
      String[] parts = change.split("\\|", -1);
      String old = parts[1].equals("DELETE") ? rows.remove(parts[0]) : rows.put(parts[0], parts[2]);
      misfits += (old == null) != parts[1].equals("INSERT") || parts[2].equals(old) ? 1 : 0;
    }
    long wrong =
        Stream.concat(rows.keySet().stream(), after.keySet().stream())
            .distinct()
            .filter(id -> !Objects.equals(rows.get(id), after.get(id)))
            .count();
    return new AuditResult((int) wrong, misfits, 0);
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
