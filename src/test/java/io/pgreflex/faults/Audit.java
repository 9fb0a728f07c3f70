package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgreflex.event.Position;
import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Unchecked;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares what each reaction was given with what the source committed. */
final class Audit {
  private Audit() {}

  static void check(Deployment deployment) {
    Database target = deployment.target;
    List<String> committed =
        deployment.source.rows("SELECT id, op, version FROM truth ORDER BY seq");
    assertThat(committed).hasSizeGreaterThan(1000);
    for (String reaction : List.of("direct", "queried", "threefold", "outbox")) {
      String calls =
          "SELECT id, op, version FROM calls WHERE reaction = '" + reaction + "' ORDER BY seq";
      Eventually.holds(
          () ->
              assertThat(Verdict.of(committed, target.rows(calls)))
                  .as(reaction)
                  .isEqualTo(Verdict.CLEAN));
    }
    String inCommitOrderAndWhole =
        """
        SELECT count(*) FILTER (WHERE lsn < previous), count(*) FILTER (WHERE lsn = previous AND tx <> previous_tx)
        FROM (SELECT lsn, tx, lag(lsn) OVER w AS previous, lag(tx) OVER w AS previous_tx
              FROM calls, CAST(split_part(event, ':', 3) AS pg_lsn) AS lsn
              WHERE reaction IN ('direct', 'queried') WINDOW w AS (PARTITION BY reaction ORDER BY seq)) pairs
        """;
    assertThat(target.value(inCommitOrderAndWhole)).isEqualTo("0|0");
    target.awaitRows(
        "SELECT bucket, total FROM sums ORDER BY 1",
        deployment
            .source
            .rows("SELECT id % 7, sum(balance) FROM accounts GROUP BY 1 ORDER BY 1")
            .toArray(String[]::new));
    Eventually.holds(
        () -> assertThat(Verdict.of(committed, loggedOnce(deployment))).isEqualTo(Verdict.CLEAN));
    List<Supplier<List<String>>> others =
        List.of(deployment.webhook::bodies, () -> deployment.broker.values(deployment.topic));
    for (Supplier<List<String>> bodies : others) {
      Eventually.holds(
          () ->
              assertThat(Verdict.of(committed, firstArrivals(bodies.get())))
                  .isEqualTo(Verdict.CLEAN));
    }
    assertThat(deployment.source.value("SELECT count(*) FROM pgreflex.dead_letters"))
        .isEqualTo("0");
    assertThat(deployment.output().filter(line -> line.contains("failed unexpectedly"))).isEmpty();
  }

  /**
   * The log is at least once, so it is deduplicated by event id, and ordered by it across hosts.
   */
  private static List<String> loggedOnce(Deployment deployment) {
    return deployment
        .output()
        .filter(line -> line.contains("seen ") && line.endsWith(" ."))
        .map(line -> List.of(line.substring(line.lastIndexOf("seen ")).split(" ", -1)))
        .distinct()
        .sorted(Comparator.comparing(words -> Position.parse(words.get(1).split(":", -1)[2])))
        .map(words -> words.get(2))
        .toList();
  }

  /** The changes in JSON bodies, with any repeat of an event id left out. */
  private static List<String> firstArrivals(List<String> bodies) {
    ObjectMapper json = new ObjectMapper();
    Set<String> ids = new HashSet<>();
    return bodies.stream()
        .map(body -> Unchecked.get(() -> json.readTree(body)))
        .flatMap(body -> body.isArray() ? body.valueStream() : Stream.of(body))
        .filter(event -> ids.add(event.get("id").asText()))
        .map(
            event ->
                String.join(
                    "|",
                    event.get(event.has("after") ? "after" : "before").get("id").asText(),
                    event.get("operation").asText().toUpperCase(Locale.ROOT),
                    event.path("after").path("version").asText("NULL")))
        .toList();
  }
}
