package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.plan.TypeRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a query's result is still the one that the present types of its columns would give. */
public enum QueryCompatibility {
  COMPATIBLE,
  /** The result is wrong only if a row holds a value such as NaN or infinity. */
  COMPATIBLE_FOR_ORDINARY_VALUES,
  INCOMPATIBLE;

  public static QueryCompatibility of(Query query, List<Relation> tables) {
    TypeRules present;
    try {
      present = query.withTypesOf(tables).typeRules();
    } catch (Fault refused) {
      return INCOMPATIBLE;
    }
    if (query.typeRules().agreesWith(present)) {
      return COMPATIBLE;
    }
    return query.typeRules().agreesOnOrdinaryValues(present)
        ? COMPATIBLE_FOR_ORDINARY_VALUES
        : INCOMPATIBLE;
  }

  /** Whether a saved definition has the text, the joins and the sources of these settings. */
  public static boolean isCurrent(String definition, QuerySettings settings) {
    QueryDefinition saved = QueryDefinition.read(definition);
    return saved != null
        && saved.hasSameSettings(
            QueryDefinition.of(settings, List.of(), List.of(), saved.secret()));
  }

  /** Adds new labels of the enums that a query orders to its definition. Null if there are none. */
  public static @Nullable String withNewLabels(String id, String saved, List<Relation> tables) {
    QueryDefinition old = QueryDefinition.read(saved);
    if (old == null || old.withTypesOf(tables).equals(old)) {
      return null;
    }
    try {
      Query now = new Query(id, old.withTypesOf(tables), null);
      boolean gained = now.typeRules().addsLabelsTo(new Query(id, old, null).typeRules());
      return gained ? now.definition() : null;
    } catch (Fault refused) {
      return null;
    }
  }
}
