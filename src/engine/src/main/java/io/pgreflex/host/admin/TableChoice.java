package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tables and queries that an operator has named. A name is a table's label, a query's id, or a
 * table's name without its schema.
 *
 * @param names empty for all
 */
record TableChoice(List<String> names) {
  /**
   * Returns the labels that the names stand for.
   *
   * @param unknown the problem with a name that matches none, with %s for the name
   */
  Set<String> among(List<String> labels, String unknown) {
    Set<String> chosen = new LinkedHashSet<>(names.isEmpty() ? labels : List.of());
    names.forEach(name -> chosen.add(find(name, labels.stream().distinct().toList(), unknown)));
    return chosen;
  }

  private static String find(String name, List<String> labels, String unknown) {
    if (labels.contains(name)) {
      return name;
    }
    List<String> matches = labels.stream().filter(label -> bare(label).equals(name)).toList();
    if (matches.size() > 1) {
      throw Fault.config(
          "More than one table is called " + name + ".",
          "Choose from: " + String.join(", ", matches) + ".");
    }
    if (matches.isEmpty()) {
      var spellings = Stream.concat(labels.stream(), labels.stream().map(TableChoice::bare));
      String meant = SpellingHints.closest(name, spellings.toList()).orElse(null);
      throw Fault.config(
          unknown.formatted(name),
          SpellingHints.hint(name, meant == null ? labels : List.of(meant)));
    }
    return matches.get(0);
  }

  private static String bare(String label) {
    return label.substring(label.indexOf('.') + 1);
  }
}
