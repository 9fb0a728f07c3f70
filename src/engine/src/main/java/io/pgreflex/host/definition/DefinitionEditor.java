package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.EntryControl;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.store.DefinitionStore;
import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Creates, changes and deletes stored definitions. It stores nothing that would not work. */
public final class DefinitionEditor {
  private static final int MAX_DEFINITIONS = 500;

  private final HostConfig file;
  private final DefinitionCipher cipher;

  public DefinitionEditor(HostConfig config) {
    this.file = config.fileOnly();
    this.cipher = file.input().cipher();
  }

  public void create(List<Definition> definitions) {
    edit(ids(definitions), items -> add(definitions, items));
  }

  /** What {@link #create} would make of these items. It stores nothing. */
  public HostConfig trial(List<DefinitionStore.Item> items, List<Definition> definitions) {
    return file.with(edited(items, ids(definitions), all -> add(definitions, all)));
  }

  public void change(Definition definition) {
    edit(
        List.of(definition.id()),
        items -> {
          if (isInFile(definition.id())) {
            throw inFile(definition.id());
          }
          DefinitionStore.Item old = stored(items, definition.category(), definition.id());
          items.put(definition.id(), cipher.seal(SecretKeys.keep(definition, secretsOf(old))));
        });
  }

  public void delete(DefinitionCategory category, String id) {
    edit(List.of(), items -> items.remove(stored(items, category, id).id()));
  }

  private void add(List<Definition> definitions, Map<String, DefinitionStore.Item> items) {
    for (Definition definition : definitions) {
      if (isInFile(definition.id()) || items.containsKey(definition.id())) {
        throw refusal("The id " + definition.id() + " is taken.", "Choose another.");
      }
      items.put(definition.id(), cipher.seal(SecretKeys.keep(definition, Map.of())));
    }
    if (items.size() > MAX_DEFINITIONS) {
      throw refusal(
          "The API keeps at most " + MAX_DEFINITIONS + " definitions.",
          "Move some to the config file with `pgreflex export`, and delete them here.");
    }
  }

  private void edit(List<String> given, Consumer<Map<String, DefinitionStore.Item>> change) {
    try (DefinitionStore definitionStore =
        new DefinitionStore(file.home().orElseThrow(DefinitionEditor::homeless))) {
      definitionStore.edit(before -> edited(before, given, change));
    }
  }

  private List<DefinitionStore.Item> edited(
      List<DefinitionStore.Item> before,
      List<String> given,
      Consumer<Map<String, DefinitionStore.Item>> change) {
    Map<String, DefinitionStore.Item> items = new LinkedHashMap<>();
    before.forEach(item -> items.put(item.id(), item));
    change.accept(items);
    List<DefinitionStore.Item> after = List.copyOf(items.values());
    check(given, file.with(before), file.with(after));
    return after;
  }

  private static List<String> ids(List<Definition> definitions) {
    return definitions.stream().map(Definition::id).toList();
  }

  private static void check(List<String> given, HostConfig before, HostConfig after) {
    List<StoredDefinition> wrong =
        after.storedDefinitions().stream().filter(each -> each.problem() != null).toList();
    for (StoredDefinition stored : wrong) {
      if (given.contains(stored.id())) {
        throw requireNonNull(stored.problem());
      }
    }
    for (StoredDefinition stored : wrong) {
      if (before.storedDefinition(stored.id()).orElseThrow().problem() == null) {
        throw refusal(
            "This would break " + requireNonNull(stored.problem()).problem(),
            "Change or delete " + stored.id() + " first.");
      }
    }
    DefinitionCheck.of(after, given);
  }

  /** Nothing if they cannot be read, so that they can be given again under a new key. */
  private Map<String, Object> secretsOf(DefinitionStore.Item item) {
    try {
      return cipher.open(item).keys();
    } catch (Fault unreadable) {
      return Map.of();
    }
  }

  private DefinitionStore.Item stored(
      Map<String, DefinitionStore.Item> items, DefinitionCategory category, String id) {
    DefinitionStore.Item item = items.get(id);
    if (item != null && item.category().equals(category.name())) {
      return item;
    }
    throw isInFile(id)
        ? inFile(id)
        : EntryControl.unknown(category.toString(), id, items.keySet().stream());
  }

  private boolean isInFile(String id) {
    return DefinitionList.of(file).stream().anyMatch(entry -> entry.id().equals(id));
  }

  private static Fault inFile(String id) {
    return refusal(id + " is defined in the config file.", "Edit it there. Here it can be paused.");
  }

  private static Fault homeless() {
    return refusal(
        "This config has no database to keep definitions in.",
        "Name one at its top, with state: {dsn: ...}.");
  }

  private static Fault refusal(String problem, String remedy) {
    return new Fault(Fault.Kind.SETUP, problem, remedy);
  }
}
