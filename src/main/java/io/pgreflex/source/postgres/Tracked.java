package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table in a source's scope.
 *
 * @param flaw why its updates and deletes cannot be published; null if they can
 * @param flawed the table or partition that has the flaw, as SQL
 * @param member the OID of its entry in a publication, or 0. Removing and adding it changes that
 * @param partitions the OIDs of its leaves
 * @param files those of the same leaves, in the same order
 * @param columns those that are published; null for all
 * @param filter the condition that published rows meet
 */
record Tracked(
    int oid,
    String schema,
    String name,
    boolean partitioned,
    @Nullable Flaw flaw,
    @Nullable String flawed,
    int member,
    List<Integer> partitions,
    List<File> files,
    @Nullable List<String> columns,
    @Nullable String filter) {

  /**
   * @param uncounted whether no VACUUM, ANALYZE or rewrite has counted its rows yet
   */
  record File(int number, boolean uncounted) {}

  /** With any of these, publishing updates would fail the application's, or give unusable rows. */
  enum Flaw {
    NO_IDENTITY,
    COLUMNS,
    FILTER,
    GENERATED,
    PARTITION
  }

  /** The tables' OIDs, as an array in SQL. */
  static String oids(Collection<Tracked> tables) {
    return tables.stream().map(t -> "" + t.oid()).collect(joining(",", "'{", "}'::oid[]"));
  }

  TableName table() {
    return new TableName(schema, name);
  }

  /** What is wrong and how to put it right. There must be a flaw. */
  Fault explainFlaw() {
    String full = "ALTER TABLE " + flawed + " REPLICA IDENTITY FULL;";
    String insertsOnly = " or set operations: [insert].";
    return switch (requireNonNull(flaw)) {
      case NO_IDENTITY ->
          fault(flawed + " has no replica identity", "Add a primary key, or run: " + full);
      case COLUMNS ->
          fault(
              "its columns leave out part of the replica identity of " + flawed,
              "List every column of the key, remove columns (REPLICA IDENTITY FULL allows no list),"
                  + insertsOnly);
      case FILTER ->
          fault(
              "its where uses a column outside the replica identity of " + flawed,
              "Filter in a query, run: " + full + insertsOnly);
      case GENERATED ->
          fault(
              "the replica identity of "
                  + flawed
                  + " holds a generated column that is not streamed",
              "Choose an index of ordinary columns: ALTER TABLE %s REPLICA IDENTITY USING INDEX ...;"
                  .formatted(flawed));
      case PARTITION ->
          fault(
              "the replica identity of " + flawed + " lacks part of its parent's", "Run: " + full);
    };
  }

  private Fault fault(String cause, String remedy) {
    String problem = "Updates and deletes of " + table() + " cannot be captured: " + cause + ".";
    return new Fault(Fault.Kind.CONFIG, problem, remedy);
  }
}
