package io.pgreflex.source.poll;

import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * A table that can be polled, and the statements that do it.
 *
 * @param key the columns that tell apart the rows of one watermark
 * @param integerKey whether that is a single integer
 */
record PolledTable(
    String schema, String table, Watermark watermark, List<String> key, boolean integerKey) {
  private static final Logger LOG = Logger.getLogger(PolledTable.class);
  private static final int PAGE_ROWS = 5000;
  private static final int PAGE_BYTES = 2 * 1024 * 1024;
  private static final long HASHED = 1L << 61;

  private static final String TABLE =
      """
      SELECT c.oid, nspname, relname, pg_is_in_recovery(), row_security_active(c.oid),
        quote_ident(current_user)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p')
        AND (nspname || '.' || relname = %1$s OR (nspname = 'public' AND relname = %1$s))""";
  private static final String COLUMN =
      """
      SELECT typname, CASE WHEN atttypmod < 0 THEN 6 ELSE atttypmod END, attnotnull,
             EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum),
             EXISTS (SELECT FROM pg_sequence WHERE seqcache > 1
                     AND seqrelid = pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass)
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = %s AND attname = %s AND attnum > 0""";
  private static final String KEY =
      """
      SELECT attname, typname
      FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
           JOIN pg_type t ON t.oid = atttypid
      WHERE conrelid = %s AND contype = 'p' ORDER BY array_position(conkey, attnum)""";

  static PolledTable find(CatalogConnection catalog, String name, String column) {
    List<ResultRow> tables = catalog.query(TABLE.formatted(Sql.literal(name)));
    if (tables.isEmpty()) {
      String remedy = "Create it, or correct its name, in which letter case counts.";
      throw Fault.setup("There is no table " + name + ".", remedy);
    }
    ResultRow table = tables.get(0);
    if (table.isTrue(3)) {
      throw Fault.setup(
          "A standby does not show which rows are yet to commit.", "Poll the primary.");
    }
    if (table.isTrue(4)) {
      throw new Fault(
          FailureCode.NO_PRIVILEGE,
          "Table %s has row security, so a poll would pass over the rows that it hides."
              .formatted(name),
          "Run: ALTER ROLE " + table.text(5) + " BYPASSRLS;");
    }
    Watermark watermark = watermark(catalog, table.text(0), name, column);
    List<ResultRow> key = catalog.query(KEY.formatted(table.text(0)));
    if (key.isEmpty()) {
      String problem =
          "Table %s has no primary key, so rows with the same %s cannot be told apart.";
      throw Fault.setup(problem.formatted(name, column), "Add one.");
    }
    List<String> names = key.stream().map(row -> row.text(0)).toList();
    boolean integerKey = key.size() == 1 && Watermark.INTEGERS.contains(key.get(0).text(1));
    var polled = new PolledTable(table.text(1), table.text(2), watermark, names, integerKey);
    catalog.query("SELECT * FROM " + polled.sql() + " LIMIT 0");
    return polled;
  }

  /** The query for the watermark and the ordinal of the last row at or after {@code from}. */
  String last(Position from) {
    String condition = isFrom(from) + " AND " + watermark.isPast();
    return "SELECT %s, %s FROM %s r WHERE %s ORDER BY r.%s DESC, 2 DESC LIMIT 1"
        .formatted(watermark.number(), ordinal(), sql(), condition, watermark.sql());
  }

  /** The query for the watermark, the ordinal and the JSON of the first rows in [from, until). */
  String page(Position from, Position until) {
    String column = watermark.sql();
    // Without this bound, a planner that lacks statistics sorts all the rest for each page.
    String end =
        "least(%s, (SELECT %s FROM %s WHERE %s ORDER BY 1 OFFSET %s LIMIT 1))"
            .formatted(watermark.value(until.lsn()), column, sql(), isFrom(from), PAGE_ROWS);
    String rows =
        "SELECT * FROM %s WHERE %s AND %s <= %s AND NOT (%s) ORDER BY %3$s, %s LIMIT %d"
            .formatted(sql(), isFrom(from), column, end, isFrom(until), ordinal(), PAGE_ROWS);
    return """
        SELECT number, ordinal, body
        FROM (SELECT *, sum(octet_length(body)) OVER (ORDER BY number, ordinal) AS bytes
              FROM (SELECT %s AS number, %s AS ordinal, to_json(r.*)::text AS body
                    FROM (%s) r OFFSET 0) encoded) sized
        WHERE bytes - octet_length(body) < %d ORDER BY number, ordinal"""
        .formatted(watermark.number(), ordinal(), rows, PAGE_BYTES);
  }

  /** Saved with the position: everything that the position's meaning depends on. */
  @Override
  public String toString() {
    String kind = Watermark.TIMES.contains(watermark.type()) ? watermark.type() : "integer";
    return "%s.%s by the %s %s and the key %s"
        .formatted(schema, table, kind, watermark.column(), key);
  }

  String sql() {
    return Sql.table(schema, table);
  }

  private String isFrom(Position position) {
    return "%1$s >= %2$s AND (%1$s > %2$s OR %3$s >= %4$d)"
        .formatted(watermark.sql(), watermark.value(position.lsn()), ordinal(), position.ordinal());
  }

  /** An integer key itself, so that ties come in its order, or else a hash above all of those. */
  private String ordinal() {
    String columns = Sql.identifiers(key);
    String hash =
        "(%d + (hashtextextended(ROW(%s)::text COLLATE \"C\", 0) & %d))"
            .formatted(HASHED, columns, HASHED - 1);
    String keyOrHash = "CASE WHEN %1$s >= 0 AND %1$s < %2$d THEN %1$s ELSE %3$s END";
    return integerKey ? keyOrHash.formatted(columns, HASHED, hash) : hash;
  }

  private static Watermark watermark(
      CatalogConnection catalog, String oid, String table, String column) {
    List<ResultRow> columns = catalog.query(COLUMN.formatted(oid, Sql.literal(column)));
    if (columns.isEmpty()) {
      throw Fault.setup(
          "Table %s has no column %s.".formatted(table, column), "Correct pollSince.");
    }
    ResultRow facts = columns.get(0);
    String label = table + "." + column;
    String type = facts.text(0);
    if (!Watermark.INTEGERS.contains(type) && !Watermark.TIMES.contains(type)) {
      throw Fault.setup(
          "%s is of type %s, which cannot be a watermark.".formatted(label, type),
          "Give pollSince a timestamp or an integer that rises as rows are written.");
    }
    if (facts.isTrue(4)) {
      throw Fault.setup(
          "The sequence of " + label + " has a cache, so sessions use its numbers out of order.",
          "Alter it to CACHE 1, or poll by a timestamp.");
    }
    if (!facts.isTrue(2)) {
      LOG.warnf("%s may be NULL, and polling never sees a row in which it is.", label);
    }
    if (!facts.isTrue(3)) {
      LOG.warnf("%s has no index, so each poll reads the whole table.", label);
    }
    return new Watermark(column, type, facts.integer(1));
  }
}
