package io.pgreflex.source.postgres;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.Sql;
import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's schema and name, exactly as the catalog spells them. */
record TableName(String schema, String name) {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".]++)";
  private static final Pattern QUALIFIED = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Letter case is kept. Quotes are needed only around a part that holds a dot or a quote. */
  static TableName parse(String text, String key) {
    Matcher parts = QUALIFIED.matcher(text);
    if (!parts.matches() || text.contains("\0")) {
      throw new BadSetting(
          "'%s' is not a table's name. Write schema.table, with double quotes around a part that holds a dot."
              .formatted(text),
          key);
    }
    return new TableName(
        unquote(requireNonNullElse(parts.group(1), "public")), unquote(parts.group(2)));
  }

  String sql() {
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
