package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A source, query, reaction or connection.
 *
 * @param settings in the form that a PUT accepts
 * @param problem why a stored definition is not in force, if it is not
 * @param status null for a connection, and for an entry that does not run
 */
@Schema(name = "View")
record EntryJson(
    String id,
    String kind,
    boolean editable,
    List<String> follows,
    Map<String, Object> settings,
    @Nullable String problem,
    @Nullable EntryMetrics status) {
  static EntryJson of(DefinitionView entry, Admin admin) {
    return new EntryJson(
        entry.id(),
        entry.kind(),
        entry.editable(),
        entry.follows(),
        entry.settings(),
        entry.problem(),
        admin.monitor().metrics(entry.category().toString(), entry.id()).orElse(null));
  }
}
