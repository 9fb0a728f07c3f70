package io.pgreflex.pipeline.plan;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The ids of plans: a source's own id, {@code workflow/trigger} for a workflow, and {@code
 * query@a+b} for a query over several sources. No id in a config has those characters.
 */
public final class PlanIds {
  private PlanIds() {}

  public static String ofMerge(String query, List<String> sources) {
    return query + "@" + String.join("+", sources.stream().sorted().toList());
  }

  /** The id in the config: that of the source, the workflow or the query. */
  public static String ownerOf(String id) {
    return id.split("[@/]", -1)[0];
  }

  /** The owner's kind, as the config names it. */
  public static String kindOf(String id) {
    return id.contains("@") ? "query" : id.contains("/") ? "workflow" : "source";
  }

  /** The sources that a merge reads; none for any other plan. */
  public static List<String> sourcesOf(String id) {
    int at = id.indexOf('@');
    return at < 0 ? List.of() : List.of(id.substring(at + 1).split("\\+", -1));
  }

  /** The same plan's id once each of the config's ids in it is replaced. */
  public static String renamed(String id, UnaryOperator<String> rename) {
    String owner = ownerOf(id);
    return id.contains("@")
        ? ofMerge(rename.apply(owner), sourcesOf(id).stream().map(rename).toList())
        : rename.apply(owner) + id.substring(owner.length());
  }
}
