package io.pgreflex.source.postgres;

import static java.util.stream.Collectors.joining;

import io.pgreflex.api.Operation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * The two publications that a source makes for itself.
 *
 * <p>PostgreSQL fails an application's UPDATE or DELETE when its table is published for them and
 * has no replica identity. So a wide scope goes only into the publication of inserts, and tables
 * join the other one by one, as the {@link Keeper} finds them fit.
 */
final class Publications {
  /** The version that brought row filters, column lists and schemas to publications. */
  static final int FILTERS_SINCE = 15;

  static final int GENERATED_COLUMNS_SINCE = 18;

  private static final String FEATURE_NOT_SUPPORTED = "0A000";
  private static final Logger LOG = Logger.getLogger(Publications.class);

  private final Tracking tracking;
  private final Control control;
  private final Scope scope;
  private final Names names;
  private final Keeper keeper;

  Publications(Tracking tracking) {
    this.tracking = tracking;
    control = tracking.control();
    scope = tracking.scope();
    names = tracking.names();
    keeper = new Keeper(names, tracking.query(), comment());
  }

  /** Whether the source made it, as its comment says. */
  static boolean isOwn(Publication publication, Names names) {
    return publication.comment().startsWith(mark(names));
  }

  /**
   * Refuses a scope that cannot work, before any DDL, and then brings the publications up to date.
   *
   * @param repair whether to redefine them even if they were made for this scope
   */
  void publish(boolean repair) {
    List<Tracked> tables = tracking.tables();
    Requirements.enforce(new Requirements(tracking).ofScope(tables));
    if (tracking.borrowed()) {
      return;
    }
    boolean redefine = repair || !areCurrent();
    List<String> script = redefine ? definitions() : new ArrayList<>();
    script.add(keeper.once());
    if ((redefine && scope.isWide()) || Requirements.isSuperuser(control)) {
      script.add(keeper.install());
    }
    try {
      // In one transaction, so that no change falls between.
      control.query(String.join(";\n", script));
    } catch (Fault refusal) {
      if (refusal.sqlState().equals(FEATURE_NOT_SUPPORTED)) {
        throw new Fault(
            Fault.Kind.CONFIG,
            refusal.problem(),
            "Use only columns, constants, and built-in immutable functions in where.");
      }
      throw Privileges.explain(refusal, () -> new Privileges(tracking).toPublish(tables));
    }
  }

  /** Takes a table that has lost its key out of the publication of updates. */
  void protectWrites() {
    try {
      control.query(keeper.once());
    } catch (Fault refusal) {
      // The gap that led here is the news, unless trying again may help.
      if (refusal.kind() == Fault.Kind.OUTAGE) {
        throw refusal;
      }
      LOG.warnf(
          "The source %s cannot update its publications: %s", names.source(), refusal.problem());
    }
  }

  /** Whether both exist and were made for the scope as it is now. */
  boolean areCurrent() {
    Map<String, Publication> existing = Publication.all(control);
    return Stream.of(names.publication(), names.inserts())
        .map(existing::get)
        .allMatch(found -> found != null && found.comment().equals(comment()));
  }

  /** Makes a single publication of the scope's present tables, which is then the user's to keep. */
  void createPlain(String name) {
    List<Tracked> tables = tracking.tables();
    Requirements.enforce(new Requirements(tracking).ofScope(tables));
    List<String> script = new ArrayList<>();
    script.add(
        "CREATE PUBLICATION " + Sql.identifier(name) + " WITH " + options(scope.operations()));
    for (Tracked table : tables) {
      if (table.flaw() != null) {
        throw table.explainFlaw();
      }
      script.add(
          alter(name) + "ADD TABLE ONLY " + table.table().sql() + scope.clauses(table.table()));
    }
    control.query(String.join(";\n", script));
  }

  private List<String> definitions() {
    Map<String, Publication> existing = Publication.all(control);
    Set<Operation> harmless = new TreeSet<>(scope.operations());
    harmless.removeAll(Set.of(Operation.UPDATE, Operation.DELETE));
    List<String> script = new ArrayList<>();
    define(script, names.publication(), existing, scope.operations(), false);
    define(script, names.inserts(), existing, harmless, scope.all());
    for (String schema : new TreeSet<>(scope.schemas())) {
      script.add(alter(names.inserts()) + "ADD TABLES IN SCHEMA " + Sql.identifier(schema));
    }
    return script;
  }

  /** Leaves an empty publication. It is altered in place where it can be, for the slot's sake. */
  private void define(
      List<String> script,
      String name,
      Map<String, Publication> existing,
      Set<Operation> operations,
      boolean allTables) {
    String quoted = Sql.identifier(name);
    Publication old = existing.get(name);
    if (old == null || old.allTables() != allTables) {
      script.add("DROP PUBLICATION IF EXISTS " + quoted);
      script.add("CREATE PUBLICATION " + quoted + (allTables ? " FOR ALL TABLES" : ""));
    } else {
      old.tables().forEach(table -> script.add(alter(name) + "DROP TABLE ONLY " + table));
      for (String schema : old.schemas()) {
        script.add(alter(name) + "DROP TABLES IN SCHEMA " + Sql.identifier(schema));
      }
    }
    script.add(alter(name) + "SET " + options(operations));
    script.add("COMMENT ON PUBLICATION " + quoted + " IS " + Sql.literal(comment()));
  }

  private String options(Set<Operation> operations) {
    String publish = operations.stream().map(Operation::name).collect(joining(", "));
    boolean generated = control.version() >= GENERATED_COLUMNS_SINCE;
    return "(publish = '%s', publish_via_partition_root = true%s)"
        .formatted(publish, generated ? ", publish_generated_columns = stored" : "");
  }

  private String comment() {
    return mark(names) + scope.fingerprint();
  }

  private static String mark(Names names) {
    return "Kept by pgreflex for the source " + names.source() + ", scope ";
  }

  private static String alter(String name) {
    return "ALTER PUBLICATION " + Sql.identifier(name) + " ";
  }
}
