package io.pgreflex.reaction.table;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.TextArray;
import java.util.Collection;
import java.util.List;

/**
 * The views that use some columns of a table, and those that use them in turn. PostgreSQL retypes
 * no such column, so they are dropped and made again, with their owners, rights and comments.
 */
record DependentViews(Session session, String table, Collection<String> columns) {
  private static final String VIEWS =
      """
      WITH RECURSIVE above (oid, depth) AS (
        SELECT ev_class, 1 FROM pg_attribute
        JOIN pg_depend ON refclassid = 'pg_class'::regclass AND (refobjid, refobjsubid) = (attrelid, attnum)
        JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid
        WHERE attrelid = $1::text::regclass AND attname = ANY ($2::text[]::name[])
        UNION
        SELECT ev_class, depth + 1 FROM above JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = above.oid
        JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid AND ev_class <> above.oid WHERE depth < 100)
      SELECT c.oid::regclass,
        relkind = 'v' AND NOT relhastriggers AND (SELECT count(*) = 1 FROM pg_rewrite WHERE ev_class = c.oid)
          AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND (attacl IS NOT NULL OR atthasdef)),
        format('CREATE VIEW %s %s AS %s ALTER VIEW %1$s OWNER TO %4$s', c.oid::regclass,
          'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(c.oid), relowner::regrole),
        array_to_string(ARRAY(
          SELECT format('GRANT %s ON %s TO %s %s', privilege_type, c.oid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
            CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) FROM aclexplode(relacl)
          UNION ALL
          SELECT format('COMMENT ON %s %s%s IS %L', CASE objsubid WHEN 0 THEN 'VIEW' ELSE 'COLUMN' END, c.oid::regclass, '.' || quote_ident(attname), description)
          FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
          WHERE objoid = c.oid AND classoid = 'pg_class'::regclass), ';')
      FROM (SELECT oid, max(depth) AS depth FROM above GROUP BY oid) found JOIN pg_class c USING (oid) ORDER BY depth, c.oid""";
  // Default privileges may have given the new view more than the old one had.
  private static final String REVOKES =
      """
      SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', oid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
      FROM pg_class, aclexplode(relacl) WHERE oid = $1::text::regclass AND grantee <> relowner""";

  List<String> names() {
    return find().stream().map(view -> view.text(0)).toList();
  }

  /** Does the work without the views. They then use the columns that have those names. */
  void around(Runnable work) {
    List<ResultRow> views = find();
    for (int i = views.size() - 1; i >= 0; i--) {
      String name = views.get(i).text(0);
      if (!views.get(i).isTrue(1)) {
        throw inTheWay(
            name, "It is materialized, or has triggers, rules, defaults or rights on columns.");
      }
      run(name, "DROP VIEW " + name);
    }
    work.run();
    for (ResultRow view : views) {
      String name = view.text(0);
      run(name, view.text(2));
      session.query(REVOKES, name).forEach(revoke -> run(name, revoke.text(0)));
      run(name, view.text(3));
    }
  }

  private List<ResultRow> find() {
    return columns.isEmpty()
        ? List.of()
        : session.query(VIEWS, table, TextArray.ofTexts(columns.stream()));
  }

  private void run(String view, String sql) {
    session
        .attempt(sql)
        .ifPresent(
            refusal -> {
              throw inTheWay(view, refusal.problem());
            });
  }

  private Fault inTheWay(String view, String why) {
    return Fault.setup(
        "The view %s depends on %s of %s, which must be altered, and cannot be made anew: %s"
            .formatted(view, String.join(", ", columns), table, why),
        "Drop the view, and create it again once the table has been altered.");
  }
}
