package io.pgreflex.postgres;

/** Quoting, for the few statements that cannot take parameters. */
public final class Sql {
  private Sql() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String table(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }

  /** Needs {@code standard_conforming_strings}, which every session pins. */
  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
