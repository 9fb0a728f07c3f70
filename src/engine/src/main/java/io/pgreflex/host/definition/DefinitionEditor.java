package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore.Item;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Creates, changes and deletes stored definitions. It stores nothing that would not work. */
public final class DefinitionEditor {
  private static final int MAX_DEFINITIONS = 500;

  private final EffectiveConfig config;
  private final HostConfig file;
  private final DefinitionCipher cipher;

  public DefinitionEditor(EffectiveConfig config) {
    this.config = config;
    this.file = config.file();
    this.cipher = new DefinitionCipher(file.input().secretKey());
  }

  public void create(List<Definition> definitions) {
    edit(definitions, items -> add(definitions, items));
  }

  public void change(Definition definition) {
    edit(
        List.of(definition),
        items -> {
          requireNotInFile(definition.id());
          Item old = stored(items, definition.category(), definition.id());
          items.put(definition.id(), cipher.seal(SecretKeys.keep(definition, secretsOf(old))));
        });
  }

  public void delete(DefinitionCategory category, String id) {
    edit(List.of(), items -> items.remove(stored(items, category, id).id()));
  }

  /** The config as {@link #create} would leave it. Nothing is stored. */
  public HostConfig preview(List<Definition> definitions) {
    List<Item> after = edited(config.items(), definitions, items -> add(definitions, items));
    return EffectiveConfig.of(file, after).merged();
  }

  /** Reads a source without storing it. */
  public HostConfig.ConfiguredSource readSource(Definition source) {
    return new DefinitionMerger(file, config.items()).source(source);
  }

  /** Reads the keys of a connection, or the name of one, without storing it. */
  public ConnectionSettings readConnection(Map<String, Object> keys) {
    return new DefinitionMerger(file, config.items())
        .connection(new Definition(DefinitionCategory.CONNECTION, "settings", keys));
  }

  private void add(List<Definition> definitions, Map<String, Item> items) {
    for (Definition definition : definitions) {
      if (file.ids().contains(definition.id()) || items.containsKey(definition.id())) {
        throw Fault.setup("The id " + definition.id() + " is taken.", "Choose another.");
      }
      items.put(definition.id(), cipher.seal(SecretKeys.keep(definition, Map.of())));
    }
    if (items.size() > MAX_DEFINITIONS) {
      throw Fault.setup(
          "The API keeps at most " + MAX_DEFINITIONS + " definitions.",
          "Move some to the config file with `pgreflex export`, and delete them here.");
    }
  }

  private void edit(List<Definition> given, Consumer<Map<String, Item>> change) {
    config.home().store().edit(before -> edited(before, given, change));
  }

  /** Applies a change, and refuses it if a given definition is wrong or another becomes wrong. */
  private List<Item> edited(
      List<Item> before, List<Definition> given, Consumer<Map<String, Item>> change) {
    Map<String, Item> items = new LinkedHashMap<>();
    before.forEach(item -> items.put(item.id(), item));
    change.accept(items);
    List<Item> after = List.copyOf(items.values());
    EffectiveConfig result = EffectiveConfig.of(file, after);
    List<String> ids = given.stream().map(Definition::id).toList();
    for (StoredDefinition each : result.stored()) {
      if (each.problem() != null && ids.contains(each.id())) {
        throw each.problem();
      }
    }
    EffectiveConfig earlier = EffectiveConfig.of(file, before);
    for (StoredDefinition each : result.stored()) {
      if (each.problem() != null && !earlier.isWrong(each.id())) {
        throw Fault.setup(
            "This would break " + each.problem().problem(),
            "Change or delete " + each.id() + " first.");
      }
    }
    DefinitionCheck.run(result.merged(), ids);
    return after;
  }

  /** Empty if the secrets cannot be decrypted, so that they can be given again under a new key. */
  private Map<String, Object> secretsOf(Item item) {
    try {
      return cipher.open(item).keys();
    } catch (Fault unreadable) {
      return Map.of();
    }
  }

  private Item stored(Map<String, Item> items, DefinitionCategory category, String id) {
    Item item = items.get(id);
    if (item != null && item.category().equals(category.name())) {
      return item;
    }
    requireNotInFile(id);
    throw EntryIds.unknown(category.toString(), id, items.keySet().stream());
  }

  private void requireNotInFile(String id) {
    if (DefinitionList.of(EffectiveConfig.of(file)).stream().anyMatch(it -> it.id().equals(id))) {
      throw Fault.setup(
          id + " is defined in the config file.", "Edit it there. Here it can be paused.");
    }
  }
}
