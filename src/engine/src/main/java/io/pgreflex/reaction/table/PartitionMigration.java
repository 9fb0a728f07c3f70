package io.pgreflex.reaction.table;

import static java.util.stream.Collectors.toSet;

import io.pgreflex.pipeline.TableDefinition.Partition;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives a kept table that is partitioned like its source the partitions that the source has now, in
 * an open transaction. Partitions that the source never had are left alone.
 */
final class PartitionMigration {
  private static final String PARTITIONS =
      """
    SELECT c.relname, p.relname, level, pg_get_expr(c.relpartbound, 0), pg_get_partkeydef(c.oid)
    FROM pg_partition_tree($1::text::regclass) JOIN pg_class c ON c.oid = relid JOIN pg_class p ON p.oid = parentrelid
    WHERE level > 0 AND c.relnamespace = p.relnamespace ORDER BY level DESC""";

  private final TableClaims claims;
  private final Session session;
  private final Name table;
  private final List<Partition> wanted;
  private final Set<String> detached = new HashSet<>();
  private boolean changesRows;

  PartitionMigration(TableClaims claims, Name table, List<Partition> wanted) {
    this.claims = claims;
    this.session = claims.session();
    this.table = table;
    this.wanted = wanted;
  }

  /**
   * Returns whether rows may have come or gone.
   *
   * @param former those that the source had, and that may therefore be taken away
   */
  boolean run(List<Partition> former) {
    for (Partition old : present()) {
      if (former.contains(old) && !wanted.contains(old) && !rename(old)) {
        session.script(
            "ALTER TABLE %s DETACH PARTITION %s".formatted(parentOf(old), sql(old.name())));
        detached.add(old.name());
        changesRows = true;
      }
    }
    Set<String> names = present().stream().map(Partition::name).collect(toSet());
    wanted.stream().filter(partition -> !names.contains(partition.name())).forEach(this::add);
    // The source has lost these rows, unless it now has them in a table of its own.
    detached.stream()
        .filter(name -> !isKept(name))
        .forEach(name -> session.script("TRUNCATE " + sql(name)));
    return changesRows;
  }

  private boolean rename(Partition old) {
    return wanted.stream()
        .filter(now -> now.equals(new Partition(now.name(), old.parent(), old.bound(), old.key())))
        .anyMatch(
            now ->
                session
                    .attempt(
                        "ALTER TABLE %s RENAME TO %s"
                            .formatted(sql(old.name()), Sql.identifier(now.name())))
                    .isEmpty());
  }

  /** One that the target has under another name overlaps, and is refused without harm. */
  private void add(Partition partition) {
    String name = sql(partition.name());
    String attach =
        "ALTER TABLE %s ATTACH PARTITION %s %s"
            .formatted(parentOf(partition), name, partition.bound());
    if (session.query("SELECT WHERE to_regclass($1) IS NOT NULL", name).isEmpty()) {
      var unused =
          session.attempt(
              "CREATE TABLE %s PARTITION OF %s %s %s"
                  .formatted(
                      name,
                      parentOf(partition),
                      partition.bound(),
                      partition.key() == null ? "" : "PARTITION BY " + partition.key()));
    } else if (detached.contains(partition.name()) || isOursOrEmpty(partition.name())) {
      if (session.attempt(attach).isEmpty()
          || session.attempt("TRUNCATE " + name + "; " + attach).isEmpty()) {
        detached.remove(partition.name());
        changesRows = true;
      }
    }
  }

  private boolean isOursOrEmpty(String name) {
    return isKept(name) || session.script("SELECT FROM " + sql(name) + " LIMIT 1").isEmpty();
  }

  private boolean isKept(String name) {
    return !claims.among(List.of(sql(name))).isEmpty();
  }

  /** The deepest come first. */
  private List<Partition> present() {
    return session.query(PARTITIONS, table.sql()).stream()
        .map(
            row ->
                new Partition(
                    row.text(0),
                    row.integer(2) == 1 ? null : row.text(1),
                    row.text(3),
                    row.textOrNull(4)))
        .toList();
  }

  private String parentOf(Partition partition) {
    return partition.parent() == null ? table.sql() : sql(partition.parent());
  }

  private String sql(String name) {
    return new Name(table.schema(), name).sql();
  }
}
