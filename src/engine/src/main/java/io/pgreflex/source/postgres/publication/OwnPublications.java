package io.pgreflex.source.postgres.publication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.api.Operation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.check.WriteProtection;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The two publications that a source makes for itself.
 *
 * <p>PostgreSQL fails an application's UPDATE or DELETE when its table is published for them and
 * has no replica identity. So a wide scope goes only into the publication of inserts, and tables
 * join the other one by one, as the {@link PublicationSync} finds them fit.
 */
public final class OwnPublications {
  private static final String FEATURE_NOT_SUPPORTED = "0A000";

  private final ResolvedScope resolved;
  private final ControlConnection control;
  private final CaptureScope scope;
  private final ServerObjectNames names;
  private final PublicationSync sync;

  public OwnPublications(ResolvedScope resolved) {
    this.resolved = resolved;
    control = resolved.control();
    scope = resolved.scope();
    names = resolved.names();
    sync = new PublicationSync(names, resolved.query(), comment());
  }

  /**
   * Refuses a scope that cannot work, before any DDL, and then brings the publications up to date.
   *
   * @param repair whether to redefine them even if they were made for this scope
   */
  public void publish(boolean repair, Set<TableName> mayBeMissing) {
    List<TrackedTable> tables = new SourceRequirements(resolved).checkedTables(mayBeMissing);
    if (resolved.borrowed()) {
      return;
    }
    // A role that may only read goes on with what was published for it, unless that is damaged.
    boolean redefine = repair && (!areIntact() || mayAlter());
    if (control.row(sync.isCallable()).isTrue(0)) {
      control.query(sync.call());
    }
    try {
      // In one transaction, so that no change falls between.
      new AutovacuumLocks(control).runDespite(tables, script(redefine));
    } catch (Fault refusal) {
      throw explain(refusal, () -> new SourcePrivileges(resolved).toPublish(tables));
    }
  }

  /** Runs {@link #publish} and rolls it back. Returns the protection that would result. */
  public WriteProtection rehearse() {
    WriteProtection now = WriteProtection.valueOf(control.row(sync.protection()).text(0));
    if (areCurrent() && (now == WriteProtection.EVENT_TRIGGER || !mayAlter())) {
      return now;
    }
    return WriteProtection.valueOf(
        control.rehearse(script(false) + ";" + sync.protection()).get(0).text(0));
  }

  /** Replaces the server's refusal to publish with its likely cause. */
  public static Fault explain(Fault refusal, Supplier<List<Fault>> missingGrants) {
    return refusal.sqlState().equals(FEATURE_NOT_SUPPORTED)
        ? Fault.config(
            refusal.problem(),
            "Use only columns, constants, and built-in immutable functions in where.")
        : SourcePrivileges.explain(refusal, missingGrants);
  }

  /** Takes a table out of the publication of updates if its identity no longer allows that. */
  public void protectWrites() {
    if (control.row(sync.isCallable()).isTrue(0)) {
      control.query(sync.call());
    } else if (!resolved.borrowed()) {
      control.query(sync.onceAsFarAsPossible());
    }
  }

  /** Whether the source has made either publication. */
  public boolean exist() {
    return Publication.all(control).values().stream().anyMatch(names::owns);
  }

  /** Drops the publications and the {@link PublicationSync}. */
  public void drop() {
    List<String> script = new ArrayList<>(PublicationSync.uninstall(control, names));
    Publication.all(control).values().stream()
        .filter(names::owns)
        .forEach(each -> script.add("DROP PUBLICATION " + Sql.identifier(each.name())));
    control.query(String.join(";\n", script));
  }

  /** Whether both exist and were made for the scope as it is now. */
  boolean areCurrent() {
    Map<String, Publication> existing = Publication.all(control);
    return Stream.of(names.publication(), names.insertPublication())
        .map(existing::get)
        .allMatch(found -> found != null && found.comment().equals(comment()));
  }

  /** Makes a single publication of the scope's present tables, which is then the user's to keep. */
  public void createPlain(String name) {
    List<TrackedTable> tables = new SourceRequirements(resolved).checkedTables(Set.of());
    List<String> script = new ArrayList<>();
    script.add(
        "CREATE PUBLICATION " + Sql.identifier(name) + " WITH " + options(scope.operations()));
    for (TrackedTable table : tables) {
      if (table.flaw() != null) {
        throw table.explainFlaw();
      }
      script.add(
          alter(name) + "ADD TABLE ONLY " + table.table().sql() + scope.clauses(table.table()));
    }
    control.query(String.join(";\n", script));
  }

  private boolean mayAlter() {
    try {
      control.rehearse(alter(names.publication()) + "SET (publish_via_partition_root = true)");
      return true;
    } catch (Fault refusal) {
      if (refusal.code() != FailureCode.NO_PRIVILEGE) {
        throw refusal;
      }
      return false;
    }
  }

  /** Whether both are current, and nobody has changed what they publish. */
  private boolean areIntact() {
    Map<String, Publication> existing = Publication.all(control);
    return areCurrent()
        && requireNonNull(existing.get(names.publication()))
            .isDefinedAs(scope.operations(), List.of())
        && requireNonNull(existing.get(names.insertPublication()))
            .isDefinedAs(identityFree(), scope.schemas());
  }

  private String script(boolean repair) {
    List<String> script = repair || !areCurrent() ? definitions() : new ArrayList<>();
    script.add(sync.once());
    script.add(sync.install());
    return String.join(";\n", script);
  }

  /** The operations that need no replica identity. */
  private Set<Operation> identityFree() {
    Set<Operation> operations = new TreeSet<>(scope.operations());
    operations.removeAll(Set.of(Operation.UPDATE, Operation.DELETE));
    return operations;
  }

  private List<String> definitions() {
    Map<String, Publication> existing = Publication.all(control);
    List<String> script = new ArrayList<>();
    define(script, names.publication(), existing, scope.operations(), false, List.of());
    define(
        script, names.insertPublication(), existing, identityFree(), scope.all(), scope.schemas());
    return script;
  }

  /**
   * Defines a publication with no individual tables, altering it in place if possible. A schema is
   * only ever added by CREATE, since Neon allows that and refuses ALTER.
   */
  private void define(
      List<String> script,
      String name,
      Map<String, Publication> existing,
      Set<Operation> operations,
      boolean allTables,
      List<String> schemas) {
    String quoted = Sql.identifier(name);
    Publication old = existing.get(name);
    if (old == null || old.allTables() != allTables || !old.schemas().containsAll(schemas)) {
      String list = Sql.identifiers(new TreeSet<>(schemas));
      String scoped = schemas.isEmpty() ? "" : " FOR TABLES IN SCHEMA " + list;
      script.add("DROP PUBLICATION IF EXISTS " + quoted);
      script.add("CREATE PUBLICATION " + quoted + (allTables ? " FOR ALL TABLES" : scoped));
    } else {
      old.tables().forEach(table -> script.add(alter(name) + "DROP TABLE ONLY " + table));
      old.schemas().stream()
          .filter(schema -> !schemas.contains(schema))
          .forEach(
              gone -> script.add(alter(name) + "DROP TABLES IN SCHEMA " + Sql.identifier(gone)));
    }
    script.add(alter(name) + "SET " + options(operations));
    script.add("COMMENT ON PUBLICATION " + quoted + " IS " + Sql.literal(comment()));
  }

  private String options(Set<Operation> operations) {
    String publish = operations.stream().map(Operation::name).collect(joining(", "));
    boolean generated = control.version() >= Publication.GENERATED_COLUMNS_SINCE;
    return "(publish = '%s', publish_via_partition_root = true%s)"
        .formatted(publish, generated ? ", publish_generated_columns = stored" : "");
  }

  private String comment() {
    return names.commentPrefix() + scope.fingerprint();
  }

  private static String alter(String name) {
    return "ALTER PUBLICATION " + Sql.identifier(name) + " ";
  }
}
