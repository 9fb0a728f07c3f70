package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Collection;

/** Quoting, for the few statements that cannot take parameters. */
public final class Sql {
  /** Drops the schema pgreflex once its last user has removed its objects. */
  public static final String DROP_OUR_SCHEMA_IF_EMPTY =
      """
      DO $$ BEGIN
        DROP SCHEMA IF EXISTS pgreflex;
      EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN NULL;
      END $$
      """;

  private static final int MAX_NAME_BYTES = 63;
  private static final String MADE_BY_US = "Made by pgreflex";

  private Sql() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The quoted names, with commas between. */
  public static String identifiers(Collection<String> names) {
    return names.stream().map(Sql::identifier).collect(joining(", "));
  }

  /** Cuts a name as PostgreSQL does: to 63 bytes, and between two characters. */
  public static String truncated(String name) {
    CharBuffer characters = CharBuffer.wrap(name);
    UTF_8.newEncoder().encode(characters, ByteBuffer.allocate(MAX_NAME_BYTES), true);
    return name.substring(0, characters.position());
  }

  public static String table(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }

  /**
   * Creates a schema unless it exists, and keeps others from creating things until the transaction
   * ends. IF NOT EXISTS would need the privilege even when there is nothing to do, and fails in a
   * race.
   */
  public static String ensureSchema(String name) {
    String create =
        "BEGIN IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = %s) THEN CREATE SCHEMA %2$s; COMMENT ON SCHEMA %2$s IS %3$s; END IF; END"
            .formatted(literal(name), identifier(name), literal(MADE_BY_US));
    return "SELECT pg_advisory_xact_lock(hashtext('pgreflex'), 0); DO " + literal(create);
  }

  /** Undoes {@link #ensureSchema}, unless the schema was there before or is not empty. */
  public static String dropSchemaIfMadeByUs(String name) {
    String drop =
        """
        BEGIN
          IF obj_description(to_regnamespace(%s), 'pg_namespace') = %s THEN DROP SCHEMA %s; END IF;
        EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN NULL;
        END"""
            .formatted(literal(identifier(name)), literal(MADE_BY_US), identifier(name));
    return "DO " + literal(drop);
  }

  /** Needs {@code standard_conforming_strings}, which every session pins. */
  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** The count and the sum of a query's only column, which holds hashes of rows. NULL is no row. */
  public static String checksum(String hashes) {
    return "SELECT count(hash), coalesce(sum(hash), 0) FROM (" + hashes + ") hashes (hash)";
  }
}
