package io.pgreflex.host;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Secrets;
import io.pgreflex.host.defined.Vault;
import io.pgreflex.store.Shelf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Creates, changes and deletes stored definitions. It stores nothing that would not work. */
final class Editor {
  private static final int MAX_DEFINITIONS = 500;

  private final Blueprint file;
  private final Vault vault;

  Editor(Blueprint blueprint) {
    this.file = blueprint.fileOnly();
    this.vault = file.basis().vault();
  }

  void create(List<Definition> definitions) {
    edit(ids(definitions), items -> add(definitions, items));
  }

  /** What {@link #create} would make of these items. It stores nothing. */
  Blueprint trial(List<Shelf.Item> items, List<Definition> definitions) {
    return file.with(edited(items, ids(definitions), all -> add(definitions, all)));
  }

  void change(Definition definition) {
    edit(
        List.of(definition.id()),
        items -> {
          if (isInFile(definition.id())) {
            throw inFile(definition.id());
          }
          Shelf.Item old = stored(items, definition.category(), definition.id());
          items.put(definition.id(), vault.seal(Secrets.keep(definition, secretsOf(old))));
        });
  }

  void delete(Category category, String id) {
    edit(List.of(), items -> items.remove(stored(items, category, id).id()));
  }

  private void add(List<Definition> definitions, Map<String, Shelf.Item> items) {
    for (Definition definition : definitions) {
      if (isInFile(definition.id()) || items.containsKey(definition.id())) {
        throw refusal("The id " + definition.id() + " is taken.", "Choose another.");
      }
      items.put(definition.id(), vault.seal(Secrets.keep(definition, Map.of())));
    }
    if (items.size() > MAX_DEFINITIONS) {
      throw refusal(
          "The API keeps at most " + MAX_DEFINITIONS + " definitions.",
          "Move some to the config file with `pgreflex export`, and delete them here.");
    }
  }

  private void edit(List<String> given, Consumer<Map<String, Shelf.Item>> change) {
    try (Shelf shelf = new Shelf(file.home().orElseThrow(Editor::homeless))) {
      shelf.edit(before -> edited(before, given, change));
    }
  }

  private List<Shelf.Item> edited(
      List<Shelf.Item> before, List<String> given, Consumer<Map<String, Shelf.Item>> change) {
    Map<String, Shelf.Item> items = new LinkedHashMap<>();
    before.forEach(item -> items.put(item.id(), item));
    change.accept(items);
    List<Shelf.Item> after = List.copyOf(items.values());
    check(given, file.with(before), file.with(after));
    return after;
  }

  private static List<String> ids(List<Definition> definitions) {
    return definitions.stream().map(Definition::id).toList();
  }

  private static void check(List<String> given, Blueprint before, Blueprint after) {
    List<Addition> wrong =
        after.additions().stream().filter(each -> each.problem() != null).toList();
    for (Addition addition : wrong) {
      if (given.contains(addition.id())) {
        throw requireNonNull(addition.problem());
      }
    }
    for (Addition addition : wrong) {
      if (before.addition(addition.id()).orElseThrow().problem() == null) {
        throw refusal(
            "This would break " + requireNonNull(addition.problem()).problem(),
            "Change or delete " + addition.id() + " first.");
      }
    }
    Rehearsal.of(after, given);
  }

  /** Nothing if they cannot be read, so that they can be given again under a new key. */
  private Map<String, Object> secretsOf(Shelf.Item item) {
    try {
      return vault.open(item).keys();
    } catch (Fault unreadable) {
      return Map.of();
    }
  }

  private Shelf.Item stored(Map<String, Shelf.Item> items, Category category, String id) {
    Shelf.Item item = items.get(id);
    if (item != null && item.category().equals(category.name())) {
      return item;
    }
    throw isInFile(id)
        ? inFile(id)
        : Operator.unknown(category.toString(), id, items.keySet().stream());
  }

  private boolean isInFile(String id) {
    return Inventory.of(file).stream().anyMatch(entry -> entry.id().equals(id));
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
