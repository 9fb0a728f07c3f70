package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.Ordering;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables in which equal keys can be written differently, as 1.0 and 1.00 or a citext can. Their
 * hashes differ, so an event that frees such a key must be done before any later one begins.
 */
record AmbiguousKeys(Set<Long> tableKeys) {
  /** For a source whose events carry no table's whole types. */
  static final AmbiguousKeys NONE = new AmbiguousKeys(Set.of());

  static AmbiguousKeys of(List<Relation> tables) {
    Stream<Relation> varying = tables.stream().filter(AmbiguousKeys::hasVaryingKey);
    return new AmbiguousKeys(varying.map(Relation::tableKey).collect(Collectors.toSet()));
  }

  boolean freesKey(Event event) {
    return event.before() != null
        && tableKeys.contains(event.relation().tableKey())
        && (event.after() == null || event.key() != event.oldKey());
  }

  private static boolean hasVaryingKey(Relation table) {
    return table.key().stream().anyMatch(i -> varies(table.columns().get(i).type()));
  }

  private static boolean varies(ColumnType type) {
    boolean fixedScale = type.name().startsWith("numeric(");
    return !fixedScale && !Ordering.of(type).shortcut().promises(Ordering.Shortcut.ONE_OUTPUT);
  }
}
