package io.pgreflex.query;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.plan.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code queries} in the config.
 *
 * @param enableBootstrap false to leave out the rows that exist at the start
 * @param memoryLimitMb the memory past which its state goes to the disk; null to share half of the
 *     heap with the other queries
 */
@JsonIgnoreProperties({
  "autoStart",
  "middleware",
  "bootstrapBufferSize",
  "priorityQueueCapacity",
  "dispatchBufferCapacity",
  "dispatchMode",
  "outboxCapacity",
  "storageBackend",
  "recoveryPolicy"
})
public record QuerySettings(
    String id,
    String query,
    @Nullable String queryLanguage,
    List<SourceRef> sources,
    List<DeclaredJoin> joins,
    @Nullable Boolean enableBootstrap,
    @Nullable Integer memoryLimitMb) {
  // The first part of source.schema.table, alone or between backticks.
  private static final Pattern SOURCE_IN_LABEL =
      Pattern.compile("(?<=^|`)[\\w.-]+(?=\\.[^.`]+\\.[^.`]+(?:`|$))");

  public QuerySettings {
    if (queryLanguage != null && !queryLanguage.matches("(?i)cypher|gql")) {
      throw new BadSetting(
          "queryLanguage must be Cypher or GQL, not " + queryLanguage + ".", "queryLanguage");
    }
    if (sources.isEmpty()) {
      throw new BadSetting(
          "A query needs a source, as in sources: [{ sourceId: shop }].", "sources");
    }
    BadSetting.requireBetween(memoryLimitMb, 0, Integer.MAX_VALUE, "memoryLimitMb");
    try {
      QueryPlan.check(query);
    } catch (QueryError e) {
      throw new BadSetting("In the query, " + e.getMessage(), "query");
    }
  }

  /** Whether it starts with the rows that its tables have. */
  public boolean readsTables() {
    return !Boolean.FALSE.equals(enableBootstrap);
  }

  public List<String> sourceIds() {
    return sources.stream().map(SourceRef::sourceId).distinct().toList();
  }

  /** The same query over sources that go by other ids, in its labels too. */
  public QuerySettings withSourceIds(Map<String, String> others) {
    UnaryOperator<String> other = source -> others.getOrDefault(source, source);
    UnaryOperator<String> relabel =
        text ->
            SOURCE_IN_LABEL
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(other.apply(found.group())));
    return new QuerySettings(
        id,
        relabel.apply(query),
        queryLanguage,
        sourceIds().stream().map(other).map(SourceRef::of).toList(),
        joins.stream().map(join -> join.withLabels(relabel)).toList(),
        enableBootstrap,
        memoryLimitMb);
  }
}
