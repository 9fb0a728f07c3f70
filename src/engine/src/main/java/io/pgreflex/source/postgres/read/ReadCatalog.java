package io.pgreflex.source.postgres.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Relation;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What the catalog says of the tables that a source reads. Any thread may use it. */
final class ReadCatalog {
  // A table that was never analysed has no estimate, and a hundred bytes a row is then a guess.
  private static final String EXPECTED =
      """
      SELECT coalesce(sum(CASE WHEN reltuples < 0 THEN relpages * 80.0 ELSE reltuples END), 0)::int8
      FROM pg_class WHERE relkind = 'r' AND oid = ANY ((%d)::oid || '{%s}'::int[]::oid[])""";

  private record Version(String id, TableSelect select) {}

  private final ResolvedScope resolved;
  private final RelationFactory factory;
  private final Map<TableName, TrackedTable> tables = new HashMap<>();
  private final Map<Relation, IndexOrder> orders = new ConcurrentHashMap<>();
  private final Map<Integer, Version> versions = new ConcurrentHashMap<>();

  ReadCatalog(ResolvedScope resolved, RelationFactory factory, List<TrackedTable> tracked) {
    this.resolved = resolved;
    this.factory = factory;
    tracked.forEach(table -> tables.put(table.table(), table));
  }

  TrackedTable tracked(Relation table) {
    return requireNonNull(tables.get(new TableName(table.schema(), table.name())));
  }

  /** The order that the table had when it was first asked for. */
  IndexOrder order(Relation table) {
    return orders.computeIfAbsent(table, shape -> order(resolved.control(), tracked(shape), shape));
  }

  long expectedRows(Relation table) {
    TrackedTable tracked = tracked(table);
    String partitions = tracked.partitions().stream().map(String::valueOf).collect(joining(","));
    return resolved.control().row(EXPECTED.formatted(tracked.oid(), partitions)).number(0);
  }

  /** The table as this transaction sees it, since it may be altered between two chunks. */
  TableSelect select(ReadTransaction transaction, Relation asked) {
    TrackedTable known = tracked(asked);
    Version last = versions.get(known.oid());
    if (last != null && last.id.equals(transaction.version)) {
      return last.select;
    }
    // Another's publication lists its columns by name.
    Stream<TrackedTable> now =
        resolved.borrowed() ? resolved.tables(transaction).stream() : Stream.of();
    TrackedTable table = now.filter(each -> each.oid() == known.oid()).findAny().orElse(known);
    Relation shape = requireNonNull(factory.of(transaction, List.of(table)).get(table));
    TableSelect select = new TableSelect(table, shape, order(transaction, table, shape));
    versions.put(known.oid(), new Version(transaction.version, select));
    return select;
  }

  private IndexOrder order(CatalogConnection catalog, TrackedTable table, Relation shape) {
    return IndexOrder.of(catalog, table, shape, resolved.control().transcoder());
  }
}
