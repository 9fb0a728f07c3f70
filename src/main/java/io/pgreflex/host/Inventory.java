package io.pgreflex.host;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.defined.Secrets;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.query.QuerySettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what the file and the store define, for the operator's eyes. */
final class Inventory {
  private Inventory() {}

  static List<Entry> of(Blueprint blueprint) {
    Blueprint file = blueprint.fileOnly();
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < file.sources().size(); i++) {
      entries.add(written(file, Category.SOURCE, i, file.sources().get(i).id(), List.of(), null));
    }
    for (int i = 0; i < file.queries().size(); i++) {
      QuerySettings query = file.queries().get(i);
      entries.add(written(file, Category.QUERY, i, query.id(), query.sourceIds(), null));
    }
    for (int i = 0; i < file.reactions().size(); i++) {
      Subscription to = file.reactions().get(i).subscription();
      entries.add(written(file, Category.REACTION, i, to.id(), to.feeds(), to.errorHandler()));
    }
    blueprint.additions().stream()
        .filter(addition -> !addition.overridden())
        .forEach(addition -> entries.add(stored(addition)));
    entries.sort(Comparator.comparing(Entry::category));
    return entries;
  }

  /** A blueprint has its entries in the file's order, and then those that its workflows make. */
  private static Entry written(
      Blueprint file,
      Category category,
      int index,
      String id,
      List<String> follows,
      @Nullable String errorHandler) {
    List<Map<String, Object>> listed = file.basis().entries(category.plural());
    Map<String, Object> keys =
        index < listed.size() ? listed.get(index) : workflow(file, category, index - listed.size());
    Definition shown = Definition.of(category, Secrets.hide(keys));
    String ofWorkflow =
        category == Category.SOURCE ? id.substring(id.indexOf('/') + 1) : "workflow";
    String kind = index < listed.size() ? kind(shown) : ofWorkflow;
    return new Entry(category, id, kind, follows, errorHandler, false, shown.keys(), null);
  }

  private static Map<String, Object> workflow(Blueprint file, Category category, int index) {
    List<Map<String, Object>> listed = file.basis().entries("workflows");
    Map<String, Object> keys = index < listed.size() ? listed.get(index) : file.basis().text();
    String part = category == Category.SOURCE ? "trigger" : "steps";
    return Collections.singletonMap(part, keys.get(part));
  }

  private static Entry stored(Addition addition) {
    Definition shown = addition.shown();
    Fault problem = addition.problem();
    return new Entry(
        shown.category(),
        shown.id(),
        kind(shown),
        Stream.concat(shown.ids("queries").stream(), shown.ids("sources").stream()).toList(),
        shown.text("errorHandler"),
        true,
        shown.keys(),
        problem == null ? null : problem.getMessage());
  }

  private static String kind(Definition shown) {
    return requireNonNullElse(
        shown.text("kind"), shown.category() == Category.QUERY ? "cypher" : "postgres");
  }
}
