package io.pgreflex.source.postgres;

import io.pgreflex.postgres.Sql;

/**
 * The routine that keeps each table in the publication that suits it. The host runs it at start,
 * and when a check finds a table changed. Where the role may, an event trigger also runs it inside
 * the application's own DDL, so that a new table loses no update and a table that loses its key
 * fails no write, even while the host is down.
 *
 * @param comment that of the publications that it was written for; it touches no others
 */
record Keeper(Names names, ScopeQuery query, String comment) {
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

  // Most DDL is on one ordinary table, and then no other needs looking at. Whatever goes wrong,
  // the application's statement goes through, and one table's failure holds up no other's.
  private static final String TRIGGER =
      """
      IF TG_TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE') THEN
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
  private static final String INSTALL =
      """
      %3$s;
      CREATE FUNCTION pgreflex.%1$s() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER
        SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s' SET jit = off
        SET standard_conforming_strings = on SET TimeZone = 'UTC' SET DateStyle = 'ISO, YMD'
        AS %2$s;
      CREATE EVENT TRIGGER %1$s ON ddl_command_end
        WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'DROP INDEX',
                     'CREATE SCHEMA', 'ALTER SCHEMA', 'DROP TYPE', 'DROP DOMAIN', 'DROP EXTENSION')
        EXECUTE FUNCTION pgreflex.%1$s();
      ALTER EVENT TRIGGER %1$s ENABLE ALWAYS""";

  /** The statement that drops the function, and the trigger with it. */
  static String uninstall(Names names) {
    return "DROP FUNCTION IF EXISTS pgreflex." + names.keeper() + "() CASCADE";
  }

  /** The statement that runs the routine now. */
  String once() {
    return "DO " + Sql.literal(BLOCK.formatted(routine("EXECUTE change;")));
  }

  /** The statements that make the event trigger. */
  String install() {
    String body = TRIGGER.formatted(routine("BEGIN EXECUTE change; " + WARN + " END;"), WARN);
    String ground = Sql.ensureSchema(Scope.OWN_SCHEMA) + ";" + uninstall(names);
    return INSTALL.formatted(names.keeper(), Sql.literal(BLOCK.formatted(body)), ground);
  }

  private String routine(String execute) {
    return ROUTINE.formatted(
        Sql.literal(names.publication()),
        Sql.literal(names.inserts()),
        query.sql("touched IS NULL OR c.oid = ANY (touched)"),
        execute,
        Sql.literal(comment));
  }
}
