package io.pgreflex.host.definition;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.query.QuerySettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the entries of the file and the stored definitions, with their secrets hidden. */
public final class DefinitionList {
  private DefinitionList() {}

  public static List<DefinitionView> of(EffectiveConfig config) {
    HostConfig file = config.file();
    List<DefinitionView> entries = new ArrayList<>();
    for (int i = 0; i < file.sources().size(); i++) {
      entries.add(
          written(file, DefinitionCategory.SOURCE, i, file.sources().get(i).id(), List.of(), null));
    }
    for (int i = 0; i < file.queries().size(); i++) {
      QuerySettings query = file.queries().get(i);
      entries.add(written(file, DefinitionCategory.QUERY, i, query.id(), query.sourceIds(), null));
    }
    for (int i = 0; i < file.reactions().size(); i++) {
      ReactionOptions to = file.reactions().get(i).options();
      entries.add(
          written(file, DefinitionCategory.REACTION, i, to.id(), to.feeds(), to.errorHandler()));
    }
    config.stored().stream()
        .filter(stored -> !stored.overridden())
        .forEach(stored -> entries.add(stored(stored)));
    entries.sort(Comparator.comparing(DefinitionView::category));
    return entries;
  }

  /** A config has its entries in the file's order, and then those that its workflows make. */
  private static DefinitionView written(
      HostConfig file,
      DefinitionCategory category,
      int index,
      String id,
      List<String> follows,
      @Nullable String errorHandler) {
    List<Map<String, Object>> listed = file.input().entries(category.plural());
    Map<String, Object> keys =
        index < listed.size() ? listed.get(index) : workflow(file, category, index - listed.size());
    Definition shown = Definition.of(category, SecretKeys.hide(keys));
    String ofWorkflow =
        category == DefinitionCategory.SOURCE ? id.substring(id.indexOf('/') + 1) : "workflow";
    String kind = index < listed.size() ? kind(shown) : ofWorkflow;
    return new DefinitionView(category, id, kind, follows, errorHandler, false, shown.keys(), null);
  }

  private static Map<String, Object> workflow(
      HostConfig file, DefinitionCategory category, int index) {
    List<Map<String, Object>> listed = file.input().entries("workflows");
    Map<String, Object> keys = index < listed.size() ? listed.get(index) : file.input().text();
    String part = category == DefinitionCategory.SOURCE ? "trigger" : "steps";
    return Collections.singletonMap(part, keys.get(part));
  }

  private static DefinitionView stored(StoredDefinition stored) {
    Definition shown = stored.shown();
    Fault problem = stored.problem();
    return new DefinitionView(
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
        shown.text("kind"), shown.category() == DefinitionCategory.QUERY ? "cypher" : "postgres");
  }
}
