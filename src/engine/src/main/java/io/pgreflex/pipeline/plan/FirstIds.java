package io.pgreflex.pipeline.plan;

import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.SourceRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The ids under which a plan first ran. A source is read under these for good, because the server
 * finds a publication by its name as of each change, and the ids of events and of a query's rows
 * are made from them.
 *
 * @param sources the first id by the present one, for each source that the plan reads. A merge
 *     keeps their order
 */
public record FirstIds(String plan, Map<String, String> sources) {
  public static FirstIds of(String plan, SavedEntries saved) {
    Optional<FirstIds> known = saved.source(plan).map(row -> of(row, UnaryOperator.identity()));
    return known.orElseGet(() -> of(plan, readBy(plan)));
  }

  /** The function applies the renames that the saved state has yet to see. */
  public static FirstIds of(SourceRow row, UnaryOperator<String> currentId) {
    List<String> saved = row.members().isEmpty() ? readBy(row.id()) : row.members();
    return of(row.firstId(), saved.stream().map(id -> PlanIds.renamed(id, currentId)).toList());
  }

  private static FirstIds of(String firstId, List<String> present) {
    Map<String, String> sources = new LinkedHashMap<>();
    for (String first : readBy(firstId)) {
      sources.put(present.get(sources.size()), first);
    }
    return new FirstIds(firstId, sources);
  }

  /** The id that a source's slot and publications are named after. A merge had its own in 0.1.0. */
  public String reader(String source) {
    String first = sources.getOrDefault(source, source);
    return first.equals(plan) ? first : first + "/" + plan;
  }

  /** The query as it reads the tables under those ids. */
  public QuerySettings inStoredTerms(QuerySettings query) {
    return query.withSourceIds(sources);
  }

  private static List<String> readBy(String plan) {
    List<String> members = PlanIds.sourcesOf(plan);
    return members.isEmpty() ? List.of(plan) : members;
  }
}
