package io.pgreflex.source.postgres.stream;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceSnapshot;
import io.pgreflex.postgres.LockYield;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.scope.ListedTable;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TableName;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads tables on a sender that is in the transaction of a slot's snapshot. */
final class PostgresSnapshot implements SourceSnapshot {
  // The view of pg_class is the snapshot's, while the function looks at the present.
  private static final String REWRITTEN =
      """
      SELECT EXISTS (SELECT FROM pg_class WHERE (oid = (%d)::oid OR oid = ANY ('{%s}'))
        AND relfilenode <> 0 AND relfilenode IS DISTINCT FROM pg_relation_filenode(oid))""";

  // Rolling back to a savepoint frees the locks that were taken since, and keeps the snapshot.
  private static final String UNLOCK = "ROLLBACK TO one_table; RELEASE one_table";

  private final ReplicationConnection sender;
  private final Position position;
  private final ResolvedScope resolved;
  private final Map<TrackedTable, Relation> tables;
  private final BlockingWatch watch;

  PostgresSnapshot(
      ReplicationConnection sender, Position at, ResolvedScope resolved, RelationFactory factory) {
    this.sender = sender;
    this.position = at;
    this.resolved = resolved;
    this.tables = factory.of(sender, resolved.tables(sender));
    this.watch = new BlockingWatch(resolved.control(), sender);
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public List<Relation> tables() {
    return List.copyOf(tables.values());
  }

  @Override
  public void read(Relation relation, Consumer<Tuple> rows) {
    TableName name = new TableName(relation.schema(), relation.name());
    TrackedTable table =
        tables.keySet().stream().filter(t -> t.table().equals(name)).findFirst().orElseThrow();
    String columns = Sql.identifiers(relation.columns().stream().map(c -> c.name()).toList());
    // The stream has a partition's rows under its root, but an inheriting table's under its own.
    String from = (table.partitioned() ? "" : "ONLY ") + name.sql();
    String select = "SELECT " + columns + " FROM " + from + ListedTable.whereClause(table.filter());
    try {
      var unused = LockYield.retrying(() -> lock(select));
      Transcoder transcoder = resolved.control().transcoder();
      sender.read(transcoder.asStored(true) + select, row -> rows.accept(transcoder.convert(row)));
      // A table that was rewritten after the snapshot was taken looks empty in it.
      String partitions = table.partitions().stream().map(String::valueOf).collect(joining(","));
      if (sender.row(REWRITTEN.formatted(table.oid(), partitions)).isTrue(0)) {
        throw Fault.outage("The table " + name + " was rewritten while its rows were being read.");
      }
      sender.query(UNLOCK);
    } catch (Fault refusal) {
      if (watch.hasYielded()) {
        throw new Fault(
            FailureCode.LOCK_CONFLICT,
            "Another session needs the table " + name + ", which was being read.");
      }
      throw SourcePrivileges.explain(
          refusal, () -> new SourcePrivileges(resolved).unreadable(List.of(table)).values());
    }
  }

  /** Takes the locks that the statement needs, which also works with grants on single columns. */
  private List<ResultRow> lock(String select) {
    try {
      return sender.query(
          "SAVEPOINT one_table; " + LockYield.SHORT_WAITS + ";" + select + " LIMIT 0");
    } catch (Fault e) {
      if (e.code() == FailureCode.LOCK_CONFLICT) {
        sender.query(UNLOCK);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    watch.close();
    sender.close();
  }
}
