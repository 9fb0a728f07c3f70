package io.pgreflex.source.postgres;

import io.pgreflex.api.Operation;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ListedTable;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.ScopeQuery;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.source.postgres.scope.TableName;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the settings into the types of the package {@code scope}, which knows no settings. */
final class ScopeResolver {
  private ScopeResolver() {}

  static ServerObjectNames names(PostgresSourceSettings settings, String id) {
    String database = settings.connection().endpoint().database();
    return ServerObjectNames.of(id, database, settings.slotName(), settings.publicationName());
  }

  static ResolvedScope resolve(
      ControlConnection control, PostgresSourceSettings settings, String id) {
    CaptureScope scope = scope(settings);
    ServerObjectNames names = names(settings, id);
    Publication existing = Publication.all(control).get(names.publication());
    boolean borrowed =
        scope.isOpen()
            || (settings.publicationName() != null && existing != null && !names.owns(existing));
    return new ResolvedScope(control, scope, names, new ScopeQuery(scope, control), borrowed);
  }

  private static CaptureScope scope(PostgresSourceSettings settings) {
    Map<TableName, ListedTable> listed = new LinkedHashMap<>();
    for (SourceTableSettings each : settings.tables()) {
      listed.put(each.table(), new ListedTable(each.table(), each.columns(), each.where()));
    }
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    settings.tableKeys().forEach(key -> keys.put(key.name(), key.keyColumns()));
    Set<Operation> operations =
        settings.operations().isEmpty()
            ? EnumSet.allOf(Operation.class)
            : EnumSet.copyOf(settings.operations());
    boolean all = Boolean.TRUE.equals(settings.allTables());
    return new CaptureScope(listed, settings.schemas(), all, operations, keys);
  }
}
