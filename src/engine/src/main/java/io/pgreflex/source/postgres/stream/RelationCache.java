package io.pgreflex.source.postgres.stream;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TableName;
import io.pgreflex.source.postgres.scope.TrackedTable;
import io.pgreflex.value.ColumnDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stream's table OIDs to the shape in force, and passes over tables outside the scope.
 */
final class RelationCache {
  private static final Logger LOG = Logger.getLogger(RelationCache.class);

  private final ResolvedScope resolved;
  private final RelationFactory shapes;
  private final Set<Integer> tracked;
  // Shapes are made at the first change, since partitions are announced too but never have one.
  private final Map<Integer, RelationMessage> announced = new HashMap<>();
  private final Map<Integer, Optional<Relation>> byOid = new HashMap<>();
  private final Set<String> reported = new HashSet<>();
  private int lastOid;
  private @Nullable Relation last;

  /**
   * @param tables those at the start, which stay routed under whatever name they are given
   */
  RelationCache(
      ResolvedScope resolved, RelationFactory shapes, Map<TrackedTable, Relation> tables) {
    this.resolved = resolved;
    this.shapes = shapes;
    tables.forEach((table, shape) -> byOid.put(table.oid(), Optional.of(shape)));
    tracked = Set.copyOf(byOid.keySet());
  }

  Transcoder transcoder() {
    return resolved.control().transcoder();
  }

  void announce(RelationMessage table) {
    announced.put(table.oid(), table);
    lastOid = 0;
  }

  /** Null if the table's changes are not wanted. */
  @Nullable Relation find(int oid) {
    if (oid != lastOid) {
      RelationMessage table = announced.remove(oid);
      if (table != null) {
        byOid.put(oid, resolve(table));
      }
      last = requireNonNull(byOid.get(oid)).orElse(null);
      lastOid = oid;
    }
    return last;
  }

  private Optional<Relation> resolve(RelationMessage table) {
    TableName name = new TableName(table.namespace(), table.name());
    String source = resolved.names().source();
    if (!resolved.scope().contains(name) && !tracked.contains(table.oid())) {
      if (!CaptureScope.OWN_SCHEMAS.contains(name.schema()) && reported.add(name.sql())) {
        LOG.infof(
            "The source %s passes over %s, which is published but not tracked.", source, name);
      }
      return Optional.empty();
    }
    Relation shape = shapes.of(resolved.control(), table);
    Relation before = byOid.getOrDefault(table.oid(), Optional.empty()).orElse(shape);
    if (!ColumnDefinition.portable(before.columns())
        .equals(ColumnDefinition.portable(shape.columns()))) {
      LOG.warnf(
          "The columns of %s are now %s. Rows that an ALTER TABLE changed cause no events;"
              + " `pgreflex resync --source %s` reads them again.",
          name, shape.columns().stream().map(ColumnDefinition::name).toList(), source);
    }
    return Optional.of(shape);
  }
}
