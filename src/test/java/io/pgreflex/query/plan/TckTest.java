package io.pgreflex.query.plan;

import static com.fasterxml.jackson.core.json.JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER;
import static com.fasterxml.jackson.core.json.JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS;
import static com.fasterxml.jackson.core.json.JsonReadFeature.ALLOW_SINGLE_QUOTES;
import static com.fasterxml.jackson.core.json.JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.value.ColumnDefinition;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The expression scenarios of the openCypher TCK. They run on the plan, since a result's columns
 * would lose nanoseconds and zone names. Any refusal or failed row counts as an expected error.
 */
class TckTest {
  private static final JsonMapper LITERALS =
      JsonMapper.builder()
          .enable(
              ALLOW_SINGLE_QUOTES,
              ALLOW_UNQUOTED_FIELD_NAMES,
              ALLOW_NON_NUMERIC_NUMBERS,
              ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER)
          .build();
  private static final Pattern WRITES =
      Pattern.compile("having executed|\\b(CREATE|MERGE|SET|DELETE)\\b");
  private static final Pattern GRAPH =
      Pattern.compile("\\bMATCH\\b|\\b(labels|type|nodes|relationships|length|percentile\\w+)\\(");
  private static final Pattern UNREPEATABLE =
      Pattern.compile("\\b(rand|(local)?(date|time|datetime))\\(\\)");

  @Test
  void theScenariosPassAsTheDocsSay() throws IOException {
    Map<String, Integer> counts = new TreeMap<>();
    List<String> failed = new ArrayList<>();
    for (TckScenario scenario : TckScenario.all()) {
      String outcome = exclusion(scenario);
      if (outcome == null) {
        String problem = problem(scenario);
        outcome = problem == null ? "Pass" : "Fail";
        if (problem != null) {
          failed.add(
              scenario.name()
                  + ": "
                  + scenario.query().strip().replaceAll("\\s+", " ")
                  + " "
                  + problem);
        }
      }
      counts.merge(outcome, 1, Integer::sum);
    }
    String docs = Files.readString(Path.of("docs/queries.md"));
    counts.forEach(
        (outcome, count) ->
            assertThat(docs.contains(String.format(Locale.ROOT, "| %s | %,d |", outcome, count)))
                .as("%s, with these failures:%n%s", counts, String.join("\n", failed))
                .isTrue());
    assertThat(counts.get("Pass")).isGreaterThan(9 * failed.size());
  }

  private static String exclusion(TckScenario scenario) {
    if (WRITES.matcher(scenario.steps()).find()) {
      return "Left out: they write to a graph";
    } else if (GRAPH.matcher(scenario.query()).find()) {
      return "Left out: they read a graph's nodes, labels or paths";
    }
    return UNREPEATABLE.matcher(scenario.query()).find()
        ? "Left out: they call rand() or read the clock"
        : null;
  }

  private static String problem(TckScenario scenario) throws IOException {
    List<String> errors = new ArrayList<>();
    List<List<Object>> rows = new ArrayList<>();
    List<String> names = List.of();
    try {
      QueryPlan plan =
          QueryPlan.of(
              scenario.query(),
              new AnyCatalog(),
              new UUID(0, 0),
              new ValueStorage(StateStorage.unused()),
              (id, sign, reason, row) -> errors.add(reason));
      plan.start();
      int width = plan.columns().size();
      plan.result().replay((row, sign) -> rows.add(Arrays.asList(row.slots()).subList(0, width)));
      names = plan.columns().stream().map(ColumnDefinition::name).toList();
    } catch (QueryError e) {
      errors.add(e.getMessage());
    }
    if (scenario.steps().contains("should be raised")) {
      return errors.isEmpty() ? "raised no error" : null;
    } else if (!errors.isEmpty()) {
      return "raised " + errors.get(0);
    }
    List<List<String>> table = scenario.expected();
    List<Object> expected = new ArrayList<>();
    for (List<String> row : table.subList(1, table.size())) {
      expected.add(LITERALS.readValue(row.toString(), List.class));
    }
    boolean anyOrder = scenario.steps().contains("ignoring element order");
    List<String> got = rows.stream().map(row -> show(row, anyOrder)).sorted().toList();
    List<String> wanted = expected.stream().map(row -> show(row, anyOrder)).sorted().toList();
    // A column is named by its property alone, where Cypher would name it m.x.
    boolean named =
        names.equals(
            table.get(0).stream().map(name -> name.replaceAll(".*\\.(\\w+)$", "$1")).toList());
    return (named && got.equals(wanted)) ? null : "gave " + names + got + ", not " + wanted;
  }

  /** A decimal counts as the float that is nearest to it, and a time as its text. */
  private static String show(Object value, boolean anyOrder) {
    if (value instanceof List<?> items) {
      Stream<String> shown = items.stream().map(item -> show(item, anyOrder));
      return (anyOrder ? shown.sorted() : shown).toList().toString();
    } else if (value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .map(e -> e.getKey() + ": " + show(e.getValue(), anyOrder))
          .sorted()
          .collect(joining(", ", "{", "}"));
    } else if (value instanceof BigDecimal || value instanceof Double) {
      return Double.toString(((Number) value).doubleValue() + 0.0);
    }
    return value == null || value instanceof Number || value instanceof Boolean
        ? String.valueOf(value)
        : "'" + value + "'";
  }
}
