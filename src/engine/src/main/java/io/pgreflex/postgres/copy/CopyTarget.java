package io.pgreflex.postgres.copy;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The table that a load goes into.
 *
 * @param name quoted as SQL needs it
 * @param columns those that COPY can fill
 */
record CopyTarget(String name, List<CopyTarget.Field> columns) {
  private static final String COLUMNS =
      """
      SELECT a.attrelid::regclass, a.attname, t.typcategory
      FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
      WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND a.attgenerated = ''
      ORDER BY a.attnum
      """;

  /** The category is PostgreSQL's letter for the field's kind of type. */
  record Field(String name, char category) {
    boolean isArray() {
      return category == 'A';
    }

    boolean isDate() {
      return category == 'D';
    }

    /** Whether empty text is no value of its type: a number, a boolean, a time or an interval. */
    boolean isNeverEmpty() {
      return "NBDT".indexOf(category) >= 0;
    }
  }

  static CopyTarget find(Session session, String name) {
    List<ResultRow> rows = session.query(COLUMNS, name);
    List<Field> columns =
        rows.stream().map(row -> new Field(row.text(1), row.text(2).charAt(0))).toList();
    if (columns.isEmpty()) {
      throw Fault.setup("The table " + name + " has no column to load.", "");
    }
    return new CopyTarget(rows.get(0).text(0), columns);
  }

  /** The table with only the listed columns, in their order, or unchanged without a list. */
  CopyTarget only(@Nullable String list) {
    return list == null ? this : only(List.of(list.split(",", -1)), FailureCode.BAD_SETUP);
  }

  CopyTarget only(List<String> names, FailureCode ifWrong) {
    List<Field> chosen = new ArrayList<>();
    for (String each : names) {
      Field column = column(each);
      if (column == null) {
        throw new Fault(
            ifWrong,
            "the table %s has no column \"%s\" to load.".formatted(name, each),
            "Its columns are " + names() + ".");
      } else if (chosen.contains(column)) {
        throw new Fault(ifWrong, "the column " + column.name() + " is named twice.", "");
      }
      chosen.add(column);
    }
    return new CopyTarget(name, chosen);
  }

  /** The column of exactly this name, or else the only one that is spelled nearly so. */
  @Nullable Field column(String given) {
    List<Field> found = columns.stream().filter(c -> c.name().equals(given)).toList();
    if (found.isEmpty()) {
      found = columns.stream().filter(c -> loose(c.name()).equals(loose(given))).toList();
    }
    return found.size() == 1 ? found.get(0) : null;
  }

  String names() {
    return columns.stream().map(Field::name).collect(joining(", "));
  }

  String copySql(CopyOptions options) {
    // Some programs quote every field, and so write "" for a missing number.
    String numbers =
        Sql.identifiers(columns.stream().filter(Field::isNeverEmpty).map(Field::name).toList());
    String all = Sql.identifiers(columns.stream().map(Field::name).toList());
    String nulls = options.isCsv() && !numbers.isEmpty() ? ", FORCE_NULL (" + numbers + ")" : "";
    return "COPY %s (%s) FROM STDIN (%s%s)".formatted(name, all, options.sql(), nulls);
  }

  private static String loose(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[\\h_-]", "");
  }
}
