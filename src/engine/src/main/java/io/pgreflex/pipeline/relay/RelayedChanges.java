package io.pgreflex.pipeline.relay;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.store.RelayState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@link TableChange}s that a reader has yet to take note of. It is stored as JSON. */
record RelayedChanges(Set<Change> changes) {
  record Change(long table, Set<TableChange.Effect> effects, Set<String> columns, String cause) {}

  /** The stored form of a log's changes together with those of a new start; null for none. */
  static @Nullable String add(RelayState log, List<TableChange> found) {
    Set<Change> all = new HashSet<>(stored(log));
    found.stream()
        .filter(each -> log.takes(each.table()))
        .forEach(
            each ->
                all.add(
                    new Change(
                        each.table().tableKey(), each.effects(), each.columns(), each.cause())));
    return all.isEmpty() ? null : RecordJson.write(new RelayedChanges(all));
  }

  /** A log's changes of these tables. */
  static List<TableChange> of(RelayState log, List<Relation> tables) {
    List<TableChange> changes = new ArrayList<>();
    for (Change each : stored(log)) {
      tables.stream()
          .filter(table -> table.tableKey() == each.table)
          .forEach(
              table -> changes.add(new TableChange(table, each.effects, each.columns, each.cause)));
    }
    return changes;
  }

  private static Set<Change> stored(RelayState log) {
    String json = log.changes();
    return json == null ? Set.of() : RecordJson.read(json, RelayedChanges.class).changes;
  }
}
