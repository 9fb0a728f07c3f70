package io.pgreflex.pipeline;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a kept table needs to know to be made and altered like its source. Names in SQL have their
 * schemas.
 *
 * @param database tells whether a target is the same database
 * @param constraints by name, a hash of each check, unique index and exclusion constraint
 * @param triggers their names
 * @param partitions each after its parent
 */
public record TableDefinition(
    String database,
    List<Column> columns,
    Map<String, String> constraints,
    List<String> triggers,
    @Nullable String partitionKey,
    List<Partition> partitions) {
  /** The expression that gives {@link #database}. */
  public static final String DATABASE =
      "extract(epoch FROM pg_postmaster_start_time()) || current_database()";

  /** The expression that hashes the body of a row of pg_proc, whatever its layout. */
  public static final String FUNCTION_HASH =
      "md5(regexp_replace(coalesce(pg_get_function_sqlbody(pg_proc.oid), prosrc), '[[:space:]]', '', 'g'))";

  /**
   * The FROM item and condition that give the functions which the generated column {@code a} calls.
   */
  public static final String FUNCTIONS =
"""
pg_proc WHERE a.attgenerated <> '' AND pg_proc.oid >= 16384 AND pg_proc.oid = ANY (ARRAY(
  SELECT (regexp_matches(adbin::text, 'funcid ([0-9]+)', 'g'))[1]::oid FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum)))""";

  /** By the columns' names. */
  public Map<String, String> types() {
    return columns.stream().collect(Collectors.toMap(Column::name, Column::type));
  }

  /**
   * @param type in SQL
   * @param expression null unless it is generated
   * @param functions by signature, the {@link #FUNCTION_HASH} of each that the expression calls and
   *     that is not built in
   * @param userTypes those within its type that are not built in, the innermost first
   */
  public record Column(
      int number,
      String name,
      String type,
      boolean notNull,
      @Nullable String expression,
      Map<String, String> functions,
      List<UserType> userTypes) {}

  /**
   * @param sql its name in SQL
   * @param labels null unless it is an enum
   * @param base null unless it is a domain
   * @param checks by name, a hash of each of a domain's checks
   * @param attributes those of a composite
   */
  public record UserType(
      String sql,
      String schema,
      String name,
      @Nullable String extension,
      @Nullable List<String> labels,
      @Nullable String base,
      boolean notNull,
      Map<String, String> checks,
      List<Attribute> attributes) {}

  /** {@code type} is in SQL. */
  public record Attribute(int number, String name, String type) {}

  /**
   * @param parent the name of its parent, or null if that is the table itself
   * @param key null unless it has partitions too
   */
  public record Partition(
      String name, @Nullable String parent, String bound, @Nullable String key) {}
}
