package io.pgreflex.source.postgres.stream;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.EnumColumns;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.continuity.TableWatch;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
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
  private final TableWatch watch;
  // Relations are made at the first change, since partitions are announced too but never have one.
  private final Map<Integer, RelationMessage> announced = new HashMap<>();
  private final Map<Integer, Optional<Wanted>> byOid = new HashMap<>();
  private final Set<String> reported = new HashSet<>();

  private int lastAnnounced;
  private int lastOid;
  private @Nullable Wanted last;

  private record Wanted(Relation relation, EnumColumns enums) {}

  RelationCache(ResolvedScope resolved, RelationFactory factory, TableWatch watch) {
    this.resolved = resolved;
    this.factory = factory;
    this.watch = watch;
  }

  void announce(RelationMessage table) {
    announced.put(table.oid(), table);
    lastAnnounced = table.oid();
    lastOid = 0;
  }

  /** The table of a change. Returns null if its changes are not wanted. */
  @Nullable Relation find(int oid, Operation operation, Commit commit) {
    if (operation == Operation.TRUNCATE) {
      watch.sawTruncate(oid, commit);
    } else if (lastAnnounced != 0 && lastAnnounced != oid) {
      // A partition is announced just before its first change, which has its root's OID.
      watch.sawPartition(oid, lastAnnounced, commit);
    }
    lastAnnounced = 0;
    if (oid != lastOid) {
      RelationMessage table = announced.remove(oid);
      if (table != null) {
        byOid.put(oid, resolve(table, commit));
      }
      last = requireNonNull(byOid.get(oid)).orElse(null);

      lastOid = oid;
    }
    return last == null ? null : last.relation;
  }

  /** Takes a new row of the table that was just found. */
  void inspect(Tuple row, Commit commit) {
    if (!requireNonNull(last).enums.knowLabelsOf(row)) {
      watch.sawUnknownLabel(lastOid, last.relation, commit);
    }
  }

  private Optional<Wanted> resolve(RelationMessage table, Commit commit) {
    TableName name = new TableName(table.namespace(), table.name());
    String source = resolved.source();
    // A table stays captured if it is renamed.
    if (!resolved.scope().contains(name) && watch.shapeOf(table.oid()) == null) {
      if (!CaptureScope.OWN_SCHEMAS.contains(name.schema()) && reported.add(name.sql())) {
        LOG.infof(
            "The source %s passes over %s, which is published but not tracked.", source, name);
      }
      return Optional.empty();
    }
    Relation relation = factory.of(resolved.control(), table);
    watch.sawShape(table, relation, commit);
    return Optional.of(new Wanted(relation, new EnumColumns(relation)));
  }
}
