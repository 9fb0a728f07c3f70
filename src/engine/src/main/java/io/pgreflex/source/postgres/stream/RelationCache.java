package io.pgreflex.source.postgres.stream;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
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

/** Maps the stream's table OIDs to their current relations, and skips tables outside the scope. */
final class RelationCache {
  private static final Logger LOG = Logger.getLogger(RelationCache.class);

  private final ResolvedScope resolved;
  private final RelationFactory factory;
  private final Set<Integer> tracked;
  // Relations are made at the first change, since partitions are announced too but never have one.
  private final Map<Integer, RelationMessage> announced = new HashMap<>();
  private final Map<Integer, Optional<Relation>> byOid = new HashMap<>();
  private final Set<String> reported = new HashSet<>();
  private int lastOid;
  private @Nullable Relation last;

  /** The tables are those at the start, which stay captured even if they are renamed. */
  RelationCache(
      ResolvedScope resolved, RelationFactory factory, Map<TrackedTable, Relation> tables) {
    this.resolved = resolved;
    this.factory = factory;
    tables.forEach((table, relation) -> byOid.put(table.oid(), Optional.of(relation)));
    tracked = Set.copyOf(byOid.keySet());
  }

  void announce(RelationMessage table) {
    announced.put(table.oid(), table);
    lastOid = 0;
  }

  /** Returns null if the table's changes are not wanted. */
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
    String source = resolved.source();
    if (!resolved.scope().contains(name) && !tracked.contains(table.oid())) {
      if (!CaptureScope.OWN_SCHEMAS.contains(name.schema()) && reported.add(name.sql())) {
        LOG.infof(
            "The source %s passes over %s, which is published but not tracked.", source, name);
      }
      return Optional.empty();
    }
    Relation relation = factory.of(resolved.control(), table);
    Relation before = byOid.getOrDefault(table.oid(), Optional.empty()).orElse(relation);
    if (!ColumnDefinition.portable(before.columns())
        .equals(ColumnDefinition.portable(relation.columns()))) {
      LOG.warnf(
          "The columns of %s are now %s. Rows that an ALTER TABLE changed cause no events; `pgreflex resync --source %s` reads them again.",
          name, relation.columns().stream().map(ColumnDefinition::name).toList(), source);
    }
    return Optional.of(relation);
  }
}
