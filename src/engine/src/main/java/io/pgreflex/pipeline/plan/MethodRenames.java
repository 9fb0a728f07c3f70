package io.pgreflex.pipeline.plan;

import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.store.SavedEntries.ReactionRow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds the annotated methods that were renamed or moved. One that is new is one that has left, if
 * both follow the same. Among several, the part of the name that has stayed decides.
 */
public final class MethodRenames {
  private static final List<UnaryOperator<String>> NAME_PARTS =
      List.of(
          id -> StringUtils.substringAfterLast(id, '.'),
          id -> StringUtils.substringBeforeLast(id, "."),
          id -> "");

  private MethodRenames() {}

  /** The id of the query that a method has in its annotation. */
  public static String queryOf(String method) {
    return method + ".query";
  }

  /** The plan's identity, as if it had declared those renames. */
  static PlanIdentity addTo(PipelinePlan plan, List<ReactionRow> saved) {
    PlanIdentity declared = plan.identity();
    Map<String, ReactionTarget> left = new HashMap<>();
    Map<String, ReactionTarget> came = new HashMap<>();
    for (PlannedReaction reaction : plan.reactions()) {
      if (declared.target(reaction.id()).isMethod()) {
        came.put(reaction.id(), declared.target(reaction.id()));
      }
    }
    for (ReactionRow row : saved) {
      came.remove(declared.currentId(row.id()));
      if (!row.isOrphaned() && !declared.ids().contains(declared.currentId(row.id()))) {
        left.put(row.id(), ReactionTarget.parse(row.target()));
      }
    }
    Map<String, String> renames = new HashMap<>(declared.renamedFrom());
    for (UnaryOperator<String> part : NAME_PARTS) {
      Map<List<Object>, List<String>> olds = group(left, part);
      group(came, part)
          .forEach(
              (key, ids) -> {
                List<String> old = olds.getOrDefault(key, List.of());
                if (ids.size() == 1 && old.size() == 1) {
                  came.remove(ids.get(0));
                  left.remove(old.get(0));
                  renames.put(ids.get(0), old.get(0));
                  renames.put(queryOf(ids.get(0)), queryOf(old.get(0)));
                }
              });
    }
    return declared.withRenames(renames);
  }

  private static Map<List<Object>, List<String>> group(
      Map<String, ReactionTarget> targets, UnaryOperator<String> part) {
    return targets.keySet().stream()
        .collect(Collectors.groupingBy(id -> Arrays.asList(targets.get(id), part.apply(id))));
  }
}
