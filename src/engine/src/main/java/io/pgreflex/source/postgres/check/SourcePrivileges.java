package io.pgreflex.source.postgres.check;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** The grants that a source's role lacks. */
public record SourcePrivileges(ResolvedScope resolved) {
  private static final String OWNERS =
      """
      SELECT relowner::regrole, rolsuper, string_agg(c.oid::regclass::text, ', ' ORDER BY relname)
      FROM pg_class c JOIN pg_roles r ON r.oid = relowner
      WHERE c.oid = ANY (%s) AND NOT pg_has_role(relowner, 'USAGE') GROUP BY 1, 2 ORDER BY 3""";
  private static final String TABLES =
      """
      SELECT oid::regclass, relnamespace::regnamespace,
        has_schema_privilege(relnamespace, 'USAGE') AND has_any_column_privilege(oid, 'SELECT'),
        row_security_active(oid), oid::int
      FROM pg_class WHERE oid = ANY (%s) ORDER BY 1""";
  private static final String DELEGATE =
      "`pgreflex publication create` once, with a dsn that names %s.";

  /** The missing grants for which the server may have refused to make the publications. */
  public List<Fault> toPublish(List<TrackedTable> tables) {
    ControlConnection control = resolved.control();
    List<Fault> faults = new ArrayList<>();
    if (!control.row("SELECT has_database_privilege(current_database(), 'CREATE')").isTrue(0)) {
      String database = Sql.identifier(control.endpoint().database());
      String grant = "Run: GRANT CREATE ON DATABASE %s TO %s;".formatted(database, role());
      faults.add(lacks("may not create a publication", grant));
    }
    if (resolved.scope().isWide() && !mayPublishWidely()) {
      String what = "may not publish schemas or allTables, which most servers leave to superusers";
      return List.of(lacks(what, "List the tables, or run " + DELEGATE.formatted("such a role")));
    }
    // A new owner would be no remedy: the old one, often the application, would lose its rights.
    for (ResultRow owner : control.query(OWNERS.formatted(TrackedTable.oids(tables)))) {
      String delegate = DELEGATE.formatted(owner.text(0));
      String grant =
          "Run: GRANT %s TO %s; or, to grant less, run ".formatted(owner.text(0), role());
      String remedy = (owner.isTrue(1) ? "Run " : grant) + delegate;
      faults.add(lacks("does not own " + owner.text(2) + ", which it must to publish", remedy));
    }
    return faults;
  }

  /**
   * The tables that the role may not read in full, with the reasons. The stream needs no such
   * right.
   */
  public Map<TrackedTable, Fault> unreadable(List<TrackedTable> tables) {
    Map<Integer, TrackedTable> byOid = new HashMap<>();
    tables.forEach(table -> byOid.put(table.oid(), table));
    Map<TrackedTable, Fault> faults = new LinkedHashMap<>();
    for (ResultRow row : resolved.control().query(TABLES.formatted(TrackedTable.oids(tables)))) {
      TrackedTable table = requireNonNull(byOid.get(row.integer(4)));
      String name = row.text(0);
      if (!row.isTrue(2)) {
        String grant = "Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %2$s;";
        faults.put(
            table, lacks("may not read " + name, grant.formatted(row.text(1), role(), name)));
      } else if (row.isTrue(3)) {
        String problem = "would see only some rows of " + name + ", which has row security";
        faults.put(table, lacks(problem, "Run: ALTER ROLE " + role() + " BYPASSRLS;"));
      }
    }
    return faults;
  }

  /** Replaces the server's refusal with the missing grant, if one is found. */
  public static Fault explain(Fault refusal, Supplier<? extends Collection<Fault>> missing) {
    return refusal.code() == FailureCode.NO_PRIVILEGE
        ? missing.get().stream().findFirst().orElse(refusal)
        : refusal;
  }

  private boolean mayPublishWidely() {
    CaptureScope scope = resolved.scope();
    String tables =
        scope.all() ? "ALL TABLES" : "TABLES IN SCHEMA " + Sql.identifier(scope.schemas().get(0));
    String name = Sql.identifier("pgreflex " + UUID.randomUUID());
    try {
      resolved.control().rehearse("CREATE PUBLICATION " + name + " FOR " + tables);
      return true;
    } catch (Fault refusal) {
      return refusal.code() != FailureCode.NO_PRIVILEGE;
    }
  }

  private String role() {
    return Sql.identifier(resolved.control().endpoint().user());
  }

  private Fault lacks(String what, String remedy) {
    return new Fault(
        FailureCode.NO_PRIVILEGE, resolved.control().endpoint() + " " + what + ".", remedy);
  }
}
