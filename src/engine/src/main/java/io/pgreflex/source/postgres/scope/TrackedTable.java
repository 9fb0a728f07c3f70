package io.pgreflex.source.postgres.scope;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table in a source's scope.
 *
 * @param flaw why its updates and deletes cannot be published; null if they can
 * @param flawed the table or partition that has the flaw, as SQL
 * @param member the OID of its entry in a publication, or 0. Removing and adding it changes that
 * @param mayBeFull whether REPLICA IDENTITY FULL suits it. That fails updates under a column list,
 *     or with a generated column that a publication leaves out
 * @param partitions the OIDs of its leaves
 * @param unlogged one of them that is unlogged or foreign, as SQL
 * @param heir a table that inherits from it, as SQL
 * @param columns those that are published; null for all
 * @param filter the condition that published rows meet
 */
public record TrackedTable(
    int oid,
    String schema,
    String name,
    boolean partitioned,
    @Nullable Flaw flaw,
    @Nullable String flawed,
    int member,
    boolean mayBeFull,
    List<Integer> partitions,
    @Nullable String unlogged,
    @Nullable String heir,
    @Nullable List<String> columns,
    @Nullable String filter) {
  /** With any of these, publishing updates would fail the application's, or give unusable rows. */
  enum Flaw {
    NO_IDENTITY("%s has no replica identity"),
    DEFERRABLE_KEY("the primary key of %s is deferrable, so it cannot be its replica identity"),
    KEY_NOT_USED("%s has no replica identity, as it is set to NOTHING or to an index that is gone"),
    COLUMNS("its columns leave out part of the replica identity of %s"),
    FILTER("its where uses a column outside the replica identity of %s"),
    GENERATED("the replica identity of %s holds a generated column that is not streamed"),
    PARTITION("the replica identity of %s lacks part of its parent's");

    private final String cause;

    Flaw(String cause) {
      this.cause = cause;
    }
  }

  /** The tables' OIDs, as an array in SQL. */
  public static String oids(Collection<TrackedTable> tables) {
    return tables.stream().map(t -> "" + t.oid()).collect(joining(",", "'{", "}'::oid[]"));
  }

  public TableName table() {
    return new TableName(schema, name);
  }

  /** The fault for two looks at the catalog that do not agree. */
  public Fault changedMeanwhile() {
    return new Fault(FailureCode.OUT_OF_DATE, "The table " + table() + " is being altered.", "");
  }

  public boolean lacksIdentity() {
    return flaw == Flaw.NO_IDENTITY || flaw == Flaw.DEFERRABLE_KEY || flaw == Flaw.KEY_NOT_USED;
  }

  /**
   * Why the rows that SQL finds in it cannot be kept up to date from its events, if they cannot.
   */
  public Optional<Fault> incompleteness() {
    if (flaw != null) {
      return Optional.of(explainFlaw());
    } else if (unlogged != null) {
      return Optional.of(
          Fault.config(
              "The partition %s of %s is unlogged or foreign, so its changes are not in the WAL."
                  .formatted(unlogged, table()),
              "Run: ALTER TABLE %s SET LOGGED; or detach it.".formatted(unlogged)));
    }
    return Optional.ofNullable(heir)
        .map(
            child ->
                Fault.config(
                    "%s inherits from %s, but its changes are those of another table."
                        .formatted(child, table()),
                    "Run: ALTER TABLE %s NO INHERIT %s; or make it a partition."
                        .formatted(child, table().sql())));
  }

  /** Describes the flaw, which must exist, and its remedy. */
  public Fault explainFlaw() {
    String identity = "ALTER TABLE " + flawed + " REPLICA IDENTITY ";
    String orFull = mayBeFull ? ", or run: " + identity + "FULL;" : ".";
    String insertsOnly = " or set operations: [insert].";
    String cause = String.format(Locale.ROOT, requireNonNull(flaw).cause, flawed);
    String remedy =
        switch (flaw) {
          case NO_IDENTITY -> "Add a primary key" + orFull;
          case DEFERRABLE_KEY -> "Replace the key with one that is not deferrable" + orFull;
          case KEY_NOT_USED -> "To use the primary key, run: " + identity + "DEFAULT;";
          case COLUMNS ->
              "List every column of the key, remove columns (REPLICA IDENTITY FULL allows no list),"
                  + insertsOnly;
          case FILTER -> "Filter in a query" + (mayBeFull ? orFull : ",") + insertsOnly;
          case GENERATED -> "Choose an index of ordinary columns: " + identity + "USING INDEX ...;";
          case PARTITION -> "Give it the parent's key" + orFull;
        };
    String problem = "Updates and deletes of " + table() + " cannot be captured: " + cause + ".";
    return Fault.config(problem, remedy);
  }
}
