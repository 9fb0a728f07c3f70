package io.pgreflex.source.postgres;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Hash;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The tables and operations that the config asks for. */
record CaptureScope(
    Map<TableName, SourceTableSettings> named,
    List<String> schemas,
    boolean all,
    Set<Operation> operations,
    Map<TableName, List<String>> keys) {

  static final String OWN_SCHEMA = "pgreflex";

  /** Our state and our outbox, whose rows are never routed. */
  static final Set<String> OWN_SCHEMAS = Set.of(OWN_SCHEMA, "pgstream");

  static CaptureScope of(PostgresSourceSettings settings) {
    Map<TableName, SourceTableSettings> named = new LinkedHashMap<>();
    settings.tables().forEach(table -> named.put(table.table(), table));
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    settings.tableKeys().forEach(key -> keys.put(key.name(), key.keyColumns()));
    return new CaptureScope(
        named,
        settings.schemas(),
        Boolean.TRUE.equals(settings.allTables()),
        settings.operations().isEmpty()
            ? EnumSet.allOf(Operation.class)
            : EnumSet.copyOf(settings.operations()),
        keys);
  }

  /** Whether it takes in tables that are created later. */
  boolean isWide() {
    return all || !schemas.isEmpty();
  }

  /** Whether it leaves the choice of tables to an existing publication. */
  boolean isOpen() {
    return !isWide() && named.isEmpty();
  }

  boolean needsIdentity() {
    return operations.contains(Operation.UPDATE) || operations.contains(Operation.DELETE);
  }

  boolean contains(TableName table) {
    return !OWN_SCHEMAS.contains(table.schema())
        && (all || isOpen() || schemas.contains(table.schema()) || named.containsKey(table));
  }

  /** Changes whenever the publications must. */
  String fingerprint() {
    List<String> tables =
        named.values().stream().map(t -> t.table().sql() + t.clauses()).sorted().toList();
    return Long.toHexString(Hash.of("" + tables + new TreeSet<>(schemas) + all + operations));
  }

  /** Changes whenever other rows or values of the table are asked for. */
  String fingerprint(TableName table) {
    return Long.toHexString(Hash.of(clauses(table) + operations + keys.get(table)));
  }

  /** What follows the table's name in a publication. */
  String clauses(TableName table) {
    SourceTableSettings settings = named.get(table);
    return settings == null ? "" : settings.clauses();
  }
}
