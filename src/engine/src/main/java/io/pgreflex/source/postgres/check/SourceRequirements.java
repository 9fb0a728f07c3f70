package io.pgreflex.source.postgres.check;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TableName;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ListedTable;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks a source's server and tables, for both a start and {@code doctor}. */
public record SourceRequirements(ResolvedScope resolved) {
  private static final int OLDEST_VERSION = 14;
  private static final String SERVER =
      "SELECT current_setting('wal_level'), current_setting('server_encoding'), pg_is_in_recovery()";

  private static final String LOOKALIKE =
      """
      SELECT nspname, relname, relkind IN ('r', 'p') AND relpersistence = 'p'
      FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
      WHERE lower(relname) = lower(%2$s) AND relkind IN ('r', 'p', 'v', 'm', 'f')
      ORDER BY nspname = %1$s DESC, relname = %2$s DESC LIMIT 1""";
  private static final String NEIGHBOURS = "SELECT tablename FROM pg_tables WHERE schemaname = %s";

  /** The condition on pg_attribute for a generated column that the server does not stream. */
  public static String isUnstreamed(ControlConnection control) {
    boolean streamsStored = control.version() >= Publication.GENERATED_COLUMNS_SINCE;
    return streamsStored ? "attgenerated = 'v'" : "attgenerated <> ''";
  }

  static Fault notStreamed(TableName table, String column) {
    return Fault.config(
        "The column %s of %s is generated, and PostgreSQL streams no such column unless it is stored and the version is 18 or later."
            .formatted(column, table),
        "Use the columns that it is computed from.");
  }

  public static void enforce(List<Fault> faults) {
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
  }

  public static List<Fault> ofVersion(ControlConnection control) {
    String runs = control.endpoint() + " runs PostgreSQL " + control.version() + ".";
    return control.version() < OLDEST_VERSION
        ? List.of(Fault.setup(runs, "Use 14 or later."))
        : List.of();
  }

  public static List<Fault> ofServer(ControlConnection control) {
    List<Fault> faults = new ArrayList<>(ofVersion(control));
    Endpoint endpoint = control.endpoint();
    ResultRow server = control.row(SERVER);
    if (!server.text(0).equals("logical")) {
      faults.add(
          Fault.setup(
              "The wal_level of %s is %s, not logical.".formatted(endpoint, server.text(0)),
              "Run: ALTER SYSTEM SET wal_level = 'logical'; and restart PostgreSQL. On a hosted server, turn on logical replication in the provider's settings."));
    }
    if (server.text(1).equals("SQL_ASCII")) {
      faults.add(
          Fault.setup(
              "The encoding of " + endpoint + " is SQL_ASCII, so its text may be any bytes.",
              "Move the tables to a database with a real encoding, such as UTF8."));
    }
    if (server.isTrue(2)) {
      // The standby may be about to be promoted.
      faults.add(Fault.outage(endpoint + " is a standby.", "Connect to the primary."));
    }
    return faults;
  }

  /** The reason that a slot can never serve the source, if there is one. */
  public static List<Fault> ofSlot(ReplicationSlot slot, ControlConnection control) {
    String database = control.endpoint().database();
    String problem =
        "The slot %s is not a pgoutput slot of the database %s.".formatted(slot.name(), database);
    return slot.plugin().equals("pgoutput") && slot.database().equals(database)
        ? List.of()
        : List.of(Fault.setup(problem, "Choose another slotName."));
  }

  /** Returns the scope's tables, or throws the first fault of {@link #ofScope}. */
  public List<TrackedTable> checkedTables(Set<TableName> mayBeMissing) {
    List<TrackedTable> tables = resolved.tables();
    enforce(ofScope(tables, mayBeMissing));
    return tables;
  }

  /** The faults that keep the scope from being tracked as it is written. */
  public List<Fault> ofScope(List<TrackedTable> tables, Set<TableName> mayBeMissing) {
    List<Fault> faults = new ArrayList<>(resolved.borrowed() ? ofBorrowed() : ofOwn());
    Map<TableName, TrackedTable> found = new HashMap<>();
    tables.forEach(table -> found.put(table.table(), table));
    for (ListedTable named : resolved.scope().listed().values()) {
      TrackedTable table = found.get(named.table());
      if (table == null) {
        if (!mayBeMissing.contains(named.table())) {
          faults.add(missing(named.table()));
        }
      } else if (hasColumns(faults, named.table(), named.columns()) && named.isNarrowed()) {
        if (table.flaw() != null && !table.lacksIdentity()) {
          faults.add(table.explainFlaw());
        }
      }
    }
    for (var key : resolved.scope().keys().entrySet()) {
      TableName name = key.getKey();
      if (found.containsKey(name)) {
        hasColumns(faults, name, key.getValue());
      } else if (!resolved.scope().contains(name)) {
        faults.add(
            Fault.config(
                "tableKeys names " + name + ", which is not tracked.", "Correct the name."));
      }
    }
    return faults;
  }

  private List<Fault> ofOwn() {
    CaptureScope scope = resolved.scope();
    ControlConnection control = resolved.control();
    if (control.version() < Publication.FILTERS_SINCE
        && (isNarrowed() || !scope.schemas().isEmpty())) {
      String problem = "schemas, columns and where need PostgreSQL 15, and %s runs %d.";
      String remedy = "Use allTables or whole tables, and filter in a query.";
      return List.of(
          Fault.config(problem.formatted(control.endpoint(), control.version()), remedy));
    }
    List<String> schemas = control.texts("SELECT nspname FROM pg_namespace");
    String absent = "There is no schema %s in %s.";
    return scope.schemas().stream()
        .filter(name -> !schemas.contains(name))
        .map(
            name -> Fault.config(absent.formatted(name, control.endpoint()), advice(name, schemas)))
        .toList();
  }

  private List<Fault> ofBorrowed() {
    String name = resolved.names().publication();
    if (!Publication.all(resolved.control()).containsKey(name)) {
      String remedy = "Create it, or say what to track in tables, schemas or allTables.";
      String absent = "There is no publication " + name + " in " + resolved.control().endpoint();
      return List.of(Fault.config(absent + ".", remedy));
    }
    String problem =
        "columns and where cannot be applied, as the publication %s is not ours to alter.";
    String remedy = "Put them in that publication, or remove publicationName.";
    return isNarrowed() ? List.of(Fault.config(problem.formatted(name), remedy)) : List.of();
  }

  private boolean isNarrowed() {
    return resolved.scope().listed().values().stream().anyMatch(ListedTable::isNarrowed);
  }

  /** Adds a fault for each column that is missing or not streamed. Returns whether all exist. */
  private boolean hasColumns(List<Fault> faults, TableName table, List<String> wanted) {
    if (wanted.isEmpty()) {
      return true;
    }
    List<String> columns = table.columns(resolved.control(), "true");
    String remedy =
        "Correct the source's columns or tableKeys. Its columns are "
            + String.join(", ", columns)
            + ".";
    wanted.stream()
        .filter(column -> !columns.contains(column))
        .forEach(
            column -> faults.add(Fault.config(table + " has no column " + column + ".", remedy)));
    List<String> generated = table.columns(resolved.control(), isUnstreamed(resolved.control()));
    wanted.stream()
        .filter(generated::contains)
        .forEach(column -> faults.add(notStreamed(table, column)));
    return columns.containsAll(wanted);
  }

  public Fault missing(TableName table) {
    ControlConnection control = resolved.control();
    String absent = "There is no table " + table + " in " + control.endpoint() + ".";
    List<ResultRow> similar =
        control.query(LOOKALIKE.formatted(Sql.literal(table.schema()), Sql.literal(table.name())));
    if (similar.isEmpty()) {
      List<String> neighbours = control.texts(NEIGHBOURS.formatted(Sql.literal(table.schema())));
      return Fault.config(absent, advice(table.name(), neighbours));
    }
    TableName other = new TableName(similar.get(0).text(0), similar.get(0).text(1));
    if (!other.equals(table)) {
      return Fault.config(absent, "Did you mean " + other + "?");
    }
    if (!similar.get(0).isTrue(2)) {
      return Fault.config(
          table + " is a view, or a foreign or unlogged table, so it has no changes in the WAL.",
          "Track ordinary tables.");
    }
    if (!resolved.borrowed()) {
      return Fault.config(
          table + " is a partition of another tracked table.", "List only the parent.");
    }
    String publication = resolved.names().publication();
    String alter = "ALTER PUBLICATION " + Sql.identifier(publication);
    return Fault.setup(
        "The publication %s does not publish %s under that name.".formatted(publication, table),
        "Run: %s ADD TABLE %s; and for a partitioned table: %s SET (publish_via_partition_root = true);"
            .formatted(alter, table.sql(), alter));
  }

  private static String advice(String name, List<String> known) {
    return SpellingHints.closest(name, known)
        .map(meant -> "Did you mean " + meant + "?")
        .orElse("Create it, or correct its name.");
  }
}
