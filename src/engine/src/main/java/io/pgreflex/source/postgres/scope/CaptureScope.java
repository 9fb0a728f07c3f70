package io.pgreflex.source.postgres.scope;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Hash;
import io.pgreflex.postgres.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The tables and operations that the config asks for. */
public record CaptureScope(
    Map<TableName, ListedTable> listed,
    List<String> schemas,
    boolean all,
    Set<Operation> operations,
    Map<TableName, List<String>> keys) {
  static final String OWN_SCHEMA = "pgreflex";

  /** The schemas of our state and our outbox, whose rows are never captured. */
  public static final Set<String> OWN_SCHEMAS = Set.of(OWN_SCHEMA, "pgstream");

  /** The scratch tables that pg_repack makes in its schema. */
  static final String REPACK_TABLES = "^(table|log)_[0-9]+$";

  /** Whether the scope includes tables that are created later. */
  public boolean isWide() {
    return all || !schemas.isEmpty();
  }

  /** Whether the scope leaves the choice of tables to an existing publication. */
  public boolean isOpen() {
    return !isWide() && listed.isEmpty();
  }

  public boolean needsIdentity() {
    return operations.contains(Operation.UPDATE) || operations.contains(Operation.DELETE);
  }

  public boolean contains(TableName table) {
    return !OWN_SCHEMAS.contains(table.schema())
        && !(table.schema().equals("repack") && table.name().matches(REPACK_TABLES))
        && (all || isOpen() || schemas.contains(table.schema()) || listed.containsKey(table));
  }

  /** A hash that changes whenever the publications must. */
  public String fingerprint() {
    List<String> tables =
        listed.values().stream().map(t -> t.table().sql() + t.clauses()).sorted().toList();
    return Long.toHexString(Hash.of("" + tables + new TreeSet<>(schemas) + all + operations));
  }

  /** A hash that changes whenever other rows or values of the table are asked for. */
  public String fingerprint(TableName table) {
    return Long.toHexString(Hash.of(clauses(table) + operations + keys.get(table)));
  }

  /** The clauses that follow the table's name in a publication. */
  public String clauses(TableName table) {
    ListedTable settings = listed.get(table);
    return settings == null ? "" : settings.clauses();
  }
}
