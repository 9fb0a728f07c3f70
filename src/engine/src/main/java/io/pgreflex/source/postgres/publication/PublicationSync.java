package io.pgreflex.source.postgres.publication;

import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.check.WriteProtection;
import io.pgreflex.source.postgres.scope.ScopeQuery;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import java.util.ArrayList;
import java.util.List;

/**
 * The routine that keeps each table in the publication that suits it. The host runs it at start,
 * and when a check finds a table changed. Whoever publishes also installs it, in a schema of its
 * own:
 *
 * <ul>
 *   <li>As a function with the publisher's rights, for a host whose role may only read. Any role
 *       may call it, since it only does what the config says.
 *   <li>As an event trigger, if the server lets the publisher make one. That runs inside the
 *       application's own DDL, so a new table loses no update and a table that loses its key fails
 *       no write, even while the host is down.
 * </ul>
 *
 * @param comment the routine alters only publications that have this comment
 */
public record PublicationSync(ServerObjectNames names, ScopeQuery query, String comment) {
  private static final String ROUTINE =
      """
      FOR change IN
        WITH wanted AS (
          SELECT oid, CASE WHEN flaw IS NULL THEN %1$s ELSE %2$s END::name AS pubname, clauses
          FROM (%3$s) scope WHERE flaw IS NULL OR NOT wide
        ), present AS (
          SELECT r.prrelid AS oid, p.pubname
          FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
          WHERE p.pubname IN (%1$s, %2$s) AND (touched IS NULL OR r.prrelid = ANY (touched))
        )
        SELECT format('ALTER PUBLICATION %%I %%s TABLE ONLY %%s%%s', pubname,
                      CASE WHEN clauses IS NULL THEN 'DROP' ELSE 'ADD' END, oid::regclass, clauses)
        FROM wanted FULL JOIN present USING (oid, pubname)
        WHERE (wanted.oid IS NULL OR present.oid IS NULL)
          AND pubname IN (SELECT pubname FROM pg_publication p
                          WHERE obj_description(p.oid, 'pg_publication') = %5$s)
        ORDER BY clauses NULLS FIRST, oid
      LOOP
        %4$s
      END LOOP;""";
  private static final String BLOCK = "DECLARE change text; touched oid[]; BEGIN\n%s\nEND";

  // A drop matters only if it cascades to a part of a table. Most other DDL is on one ordinary
  // table, and then only that table is examined. Whatever goes wrong, the application's statement
  // succeeds, and one table's failure does not stop the others.
  private static final String TRIGGER =
      """
      IF TG_EVENT = 'sql_drop' THEN
        IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE normal AND NOT is_temporary
          AND object_type IN ('table column', 'table constraint', 'index')) THEN RETURN; END IF;
      ELSIF TG_TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE') THEN
        SELECT CASE WHEN bool_or(c.relkind = 'p' OR c.relispartition OR c.relhassubclass) IS NOT TRUE
                    THEN coalesce(array_agg(c.oid) FILTER (WHERE c.relpersistence = 'p'), '{}') END
        INTO touched FROM pg_event_trigger_ddl_commands() d
        JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid;
        IF touched = '{}' THEN RETURN; END IF;
      END IF;
      %s
      %s""";
  private static final String WARN =
      "EXCEPTION WHEN OTHERS THEN RAISE WARNING 'pgreflex could not update its publications: %', SQLERRM;";
  // It is replaced in place, since DDL of the application that is under way would fail without it.
  private static final String FUNCTION =
      """
      IF (SELECT pg_get_userbyid(proowner) <> current_user FROM pg_proc WHERE oid = to_regprocedure('%1$s'))
      THEN DROP FUNCTION %1$s CASCADE; END IF;
      CREATE OR REPLACE FUNCTION %1$s RETURNS %2$s LANGUAGE plpgsql SECURITY DEFINER
        SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' SET jit = off
        SET standard_conforming_strings = on SET TimeZone = 'UTC' SET DateStyle = 'ISO, YMD'
        AS %3$s;""";

  // Only the server knows what a role may do: hosted ones allow much to one that is no superuser.
  private static final String INSTALL =
      """
      BEGIN
        IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = %2$s AND pg_has_role(pubowner, 'USAGE'))
        THEN RETURN; END IF;
        BEGIN
          IF to_regnamespace('%1$s') IS NULL THEN CREATE SCHEMA %1$s; END IF;
          GRANT USAGE ON SCHEMA %1$s TO PUBLIC;
          %3$s
          GRANT EXECUTE ON FUNCTION %1$s.run() TO PUBLIC;
        EXCEPTION WHEN insufficient_privilege THEN RETURN; END;
        BEGIN
          IF EXISTS (%5$s) THEN %6$s; END IF;
          %4$s
          IF NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtname = '%1$s') THEN
            CREATE EVENT TRIGGER %1$s ON ddl_command_end
              WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX',
                'CREATE SCHEMA', 'ALTER SCHEMA', 'ALTER TYPE')
              EXECUTE FUNCTION %1$s.after_ddl();
          END IF;
          IF NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtname = '%7$s') THEN
            CREATE EVENT TRIGGER %7$s ON sql_drop EXECUTE FUNCTION %1$s.after_ddl();
          END IF;
          BEGIN
            ALTER EVENT TRIGGER %1$s ENABLE ALWAYS; ALTER EVENT TRIGGER %7$s ENABLE ALWAYS;
          EXCEPTION WHEN insufficient_privilege THEN NULL; END;
        EXCEPTION WHEN insufficient_privilege THEN NULL; END;
      END""";

  // A function counts if it was written for the publications as they are, and may alter them.
  private static final String INSTALLED =
      """
      WITH publication AS (
        SELECT pubowner, obj_description(oid, 'pg_publication') AS comment
        FROM pg_publication WHERE pubname = %2$s
      ), installed AS (
        SELECT f.oid, f.proname, n.nspname FROM publication, pg_proc f
        JOIN pg_namespace n ON n.oid = f.pronamespace
        WHERE n.nspname IN ('%1$s', 'pgreflex') AND f.prosecdef AND strpos(f.prosrc, comment) > 0
          AND pg_has_role(f.proowner, pubowner, 'USAGE'))
      """;

  private static final String CALLABLE =
      "EXISTS (SELECT FROM installed WHERE nspname <> 'pgreflex' AND proname = 'run')";

  private static final String PROTECTION =
      """
      SELECT CASE
        WHEN EXISTS (SELECT FROM pg_event_trigger JOIN installed ON installed.oid = evtfoid
                     WHERE evtenabled IN ('A', 'O')) THEN 'EVENT_TRIGGER'
        WHEN %s OR EXISTS (SELECT FROM publication WHERE pg_has_role(pubowner, 'USAGE'))
          THEN 'RUNNING_HOST'
        ELSE 'NOBODY' END"""
          .formatted(CALLABLE);

  // Before it had a schema of its own, the event trigger's function was in the schema pgreflex.
  private static final String FORMER =
      "SELECT FROM pg_proc WHERE proname = '%s' AND pronamespace = to_regnamespace('pgreflex')";
  private static final String DROP_FORMER = "DROP FUNCTION pgreflex.%s() CASCADE";

  /** The statements that remove what is installed, the event trigger with it. */
  public static List<String> uninstall(CatalogConnection catalog, ServerObjectNames names) {
    List<String> drops = new ArrayList<>();
    String schema = names.syncSchema();
    if (!catalog.query(FORMER.formatted(schema)).isEmpty()) {
      drops.add(DROP_FORMER.formatted(schema));
    }
    if (catalog.row("SELECT to_regnamespace('%s') IS NOT NULL".formatted(schema)).isTrue(0)) {
      drops.add("DROP SCHEMA " + schema + " CASCADE");
    }
    return drops;
  }

  /** The statement that runs the routine now, and fails if any table cannot be moved. */
  String once() {
    return inTurn() + "DO " + Sql.literal(BLOCK.formatted(routine("EXECUTE change;")));
  }

  /** Like {@link #once}, but a table that cannot be moved does not stop the others. */
  String onceAsFarAsPossible() {
    return inTurn() + "DO " + Sql.literal(BLOCK.formatted(lenientRoutine()));
  }

  /** The statement that calls the installed function. */
  String call() {
    return inTurn() + "SELECT " + names.syncSchema() + ".run()";
  }

  /** The query for the name of the {@link WriteProtection} that is in force. */
  String protection() {
    return installed() + PROTECTION;
  }

  /** The query for whether {@link #call} would work. */
  String isCallable() {
    return installed() + "SELECT " + CALLABLE;
  }

  /** The statement that installs as much as the server allows. */
  String install() {
    String schema = names.syncSchema();
    String trigger = TRIGGER.formatted(lenientRoutine(), WARN);
    return "DO "
        + Sql.literal(
            INSTALL.formatted(
                schema,
                Sql.literal(names.publication()),
                function(schema + ".run()", "void", lenientRoutine()),
                function(schema + ".after_ddl()", "event_trigger", trigger),
                FORMER.formatted(schema),
                DROP_FORMER.formatted(schema),
                names.dropTrigger()));
  }

  /** Two of our sessions would otherwise both add the same table, and one would fail. */
  private String inTurn() {
    return "DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext('%s'), 0); END $$;"
        .formatted(names.syncSchema());
  }

  private String installed() {
    return INSTALLED.formatted(names.syncSchema(), Sql.literal(names.publication()));
  }

  private static String function(String name, String returns, String body) {
    return FUNCTION.formatted(name, returns, Sql.literal(BLOCK.formatted(body)));
  }

  private String lenientRoutine() {
    return routine("BEGIN EXECUTE change; " + WARN + " END;");
  }

  private String routine(String execute) {
    return ROUTINE.formatted(
        Sql.literal(names.publication()),
        Sql.literal(names.insertPublication()),
        query.sql("touched IS NULL OR c.oid = ANY (touched)"),
        execute,
        Sql.literal(comment));
  }
}
