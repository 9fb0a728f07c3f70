package io.pgreflex.source.postgres.scope;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.pgreflex.api.Operation;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.RecordJson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A publication as the catalog has it.
 *
 * @param operations such as "insert, update"
 * @param schemas those whose tables it publishes, now and in future
 * @param signature differs once it has been dropped and made again, or its options have changed
 */
public record Publication(
    String name,
    String operations,
    boolean allTables,
    @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) boolean viaRoot,
    List<String> schemas,
    List<String> tables,
    String comment,
    String signature) {
  /** The version that brought row filters, column lists and schemas to publications. */
  public static final int FILTERS_SINCE = 15;

  public static final int GENERATED_COLUMNS_SINCE = 18;

  private static final String ALL =
      """
      SELECT pubname AS name, operations, puballtables AS "allTables", pubviaroot AS "viaRoot",
        ARRAY(SELECT nspname FROM %1$s s JOIN pg_namespace n ON n.oid = pnnspid
              WHERE pnpubid = p.oid ORDER BY 1) AS schemas,
        ARRAY(SELECT prrelid::regclass::text FROM pg_publication_rel
              WHERE prpubid = p.oid ORDER BY 1) AS tables,
        coalesce(obj_description(p.oid, 'pg_publication'), '') AS comment,
        concat_ws(' ', p.oid, operations, pubviaroot,
                  ARRAY(SELECT s.oid FROM %1$s s WHERE pnpubid = p.oid ORDER BY 1)) AS signature
      FROM pg_publication p, concat_ws(', ',
        CASE WHEN pubinsert THEN 'insert' END, CASE WHEN pubupdate THEN 'update' END,
        CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END) operations
      ORDER BY 1""";
  private static final String NO_SCHEMAS =
      "(SELECT 0::oid AS oid, 0::oid AS pnpubid, 0::oid AS pnnspid)";

  /** The database's publications, by name. */
  public static Map<String, Publication> all(ControlConnection control) {
    String schemas = control.version() >= FILTERS_SINCE ? "pg_publication_namespace" : NO_SCHEMAS;
    Map<String, Publication> all = new LinkedHashMap<>();
    RecordJson.rows(control, ALL.formatted(schemas), Publication.class)
        .forEach(p -> all.put(p.name, p));
    return all;
  }

  public boolean publishes(Operation operation) {
    return operations.contains(operation.name().toLowerCase(Locale.ROOT));
  }

  /** Whether it publishes exactly these operations and schemas, and partitions under their root. */
  public boolean isDefinedAs(Set<Operation> wanted, List<String> wantedSchemas) {
    return Stream.of(Operation.values()).allMatch(each -> publishes(each) == wanted.contains(each))
        && Set.copyOf(schemas).equals(Set.copyOf(wantedSchemas))
        && viaRoot;
  }
}
