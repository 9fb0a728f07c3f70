package io.pgreflex.web.api;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.monitor.Reading;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source, query, reaction or connection.
 *
 * @param settings what a PUT takes back
 * @param problem why a stored definition is not in force, if it is not
 * @param status null for a connection, and for what does not run
 */
record View(
    String id,
    String kind,
    boolean editable,
    List<String> follows,
    Map<String, Object> settings,
    @Nullable String problem,
    @Nullable Reading status) {

  static View of(Entry entry, Admin admin) {
    return new View(
        entry.id(),
        entry.kind(),
        entry.editable(),
        entry.follows(),
        entry.settings(),
        entry.problem(),
        admin.monitor().reading(entry.category().toString(), entry.id()).orElse(null));
  }
}
