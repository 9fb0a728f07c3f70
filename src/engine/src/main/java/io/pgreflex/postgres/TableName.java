package io.pgreflex.postgres;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's schema and name, exactly as the catalog spells them. */
public record TableName(String schema, String name) {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".]++)";
  private static final Pattern QUALIFIED = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  private static final String COLUMNS =
      """
      SELECT attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
      JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname = %s AND relname = %s AND attnum > 0 AND NOT attisdropped AND %s
      ORDER BY attnum""";

  /** Letter case is kept. Quotes are needed only around a part that holds a dot or a quote. */
  public static TableName parse(String text, String key) {
    Matcher parts = QUALIFIED.matcher(text);
    if (!parts.matches() || text.contains("\0")) {
      String form = "Write schema.table, with double quotes around a part that holds a dot.";
      throw new BadSetting("'" + text + "' is not a table's name. " + form, key);
    }
    return new TableName(
        unquote(requireNonNullElse(parts.group(1), "public")), unquote(parts.group(2)));
  }

  /** The columns that meet a condition on pg_attribute. Empty if there is no such table. */
  public List<String> columns(CatalogConnection catalog, String condition) {
    return catalog.texts(COLUMNS.formatted(Sql.literal(schema), Sql.literal(name), condition));
  }

  public String sql() {
    return Sql.table(schema, name);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }

  private static String unquote(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }
}
