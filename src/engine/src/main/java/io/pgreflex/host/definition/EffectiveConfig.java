package io.pgreflex.host.definition;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.store.DefinitionStore;
import java.util.List;
import java.util.Optional;

/**
 * The config file together with the definitions that were made through the API.
 *
 * @param merged what a host runs: the file's entries, and the stored ones that are in force
 * @param stored every stored definition, including those that are wrong or overridden
 */
public record EffectiveConfig(HostConfig file, HostConfig merged, List<StoredDefinition> stored) {
  /** The file alone, before any stored definition has been read. */
  public static EffectiveConfig of(HostConfig file) {
    return new EffectiveConfig(file, file, List.of());
  }

  /** Adds the definitions that are stored now. It fails if they cannot be read. */
  public static EffectiveConfig read(HostConfig file) {
    try (DefinitionStore store = DefinitionHome.of(file).store()) {
      return of(file, store.read());
    }
  }

  public static EffectiveConfig of(HostConfig file, List<DefinitionStore.Item> items) {
    return items.isEmpty() ? of(file) : new DefinitionMerger(file, items).result();
  }

  public DefinitionHome home() {
    return DefinitionHome.of(file);
  }

  /** The stored definition with this id, unless the file overrides it. */
  public Optional<StoredDefinition> stored(String id) {
    return stored.stream().filter(each -> each.id().equals(id) && !each.overridden()).findAny();
  }

  /** Whether a stored definition has this id and is not in force because of a problem. */
  public boolean isWrong(String id) {
    return stored(id).filter(each -> each.problem() != null).isPresent();
  }

  List<DefinitionStore.Item> items() {
    return stored.stream().map(StoredDefinition::item).toList();
  }
}
