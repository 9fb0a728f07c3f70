package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stored definition, and the result of adding it to the file.
 *
 * @param shown with its secrets hidden
 * @param connection its database, if it has one
 * @param problem why it is not in force, or null if it is
 * @param overridden whether the file has the same id, and so wins
 */
public record StoredDefinition(
    DefinitionStore.Item item,
    Definition shown,
    @Nullable ConnectionSettings connection,
    @Nullable Fault problem,
    boolean overridden) {
  public String id() {
    return item.id();
  }

  /** A value that changes with the definition, with its connection, and when it becomes wrong. */
  public List<Object> version() {
    return List.of(item, Optional.ofNullable(connection), problem == null);
  }
}
