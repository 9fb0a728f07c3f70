package io.pgreflex.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Has Debezium and pgreflex read the same changes, and compares what they write to Kafka. */
@Tag("long")
class DebeziumComparisonTest {
  private static final String CONFIG =
      """
      sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', schemas: [public]}]
      reactions: [{kind: kafka, id: it, sources: [shop], bootstrapServers: '%s', format: debezium}]
      """;

  // The differences that docs/formats.md lists.
  private static final Pattern KNOWN =
      Pattern.compile(
          """
            .*\\ before\\.\\w+\\ null                           # a column that was not sent
          | keyless\\ \\w+\\ key.*
          | others\\ c\\ after\\.(pairs|rounded).*              # hstore, and a negative scale
          | extremes\\ c\\ after\\.(free|scaled)\\ (null|".*)    # NaN and infinity
          | extremes\\ c\\ after\\.day\\ (-?\\d{10}|".*)
          """,
          Pattern.COMMENTS);

  @Test
  void topicsKeysAndValuesAreDebeziums() throws Exception {
    try (TestBroker broker = new TestBroker(0, Map.of("auto.create.topics.enable", "true"));
        TestHost rig = TestHost.on(TestPostgres.shared())) {
      rig.source.sql(Files.readString(DebeziumConnect.RESOURCES.resolve("debezium-tables.sql")));
      try (var unused = new DebeziumConnect(rig.source, broker)) {
        String streaming =
            "SELECT state FROM pg_stat_replication WHERE application_name LIKE 'Debezium%'";
        Eventually.holds(
            Duration.ofMinutes(3),
            () -> assertThat(rig.source.rows(streaming)).contains("streaming"));
        rig.start(CONFIG.formatted(broker.address()));
        rig.source.sql(Files.readString(DebeziumConnect.RESOURCES.resolve("debezium-changes.sql")));
        Eventually.holds(
            () ->
                assertThat(topics(broker))
                    .contains("shop.public.done", DebeziumConnect.PREFIX + ".public.done"));
        assertThat(comparable(broker, "shop"))
            .hasSameTextualContentAs(comparable(broker, DebeziumConnect.PREFIX));
      }
    }
  }

  private static List<String> topics(TestBroker broker) {
    return broker.admin(admin -> admin.listTopics().names()).stream().sorted().toList();
  }

  /** A file, so that a failure shows only the lines that differ. */
  private static Path comparable(TestBroker broker, String prefix) throws IOException {
    List<String> lines =
        lines(broker, prefix).stream().filter(KNOWN.asMatchPredicate().negate()).toList();
    assertThat(lines).hasSizeGreaterThan(400);
    return Files.write(Path.of("target/debezium", prefix + ".txt"), lines);
  }

  /** A line for each key, as its very bytes decide the partition, and for each value. */
  private static List<String> lines(TestBroker broker, String prefix) {
    List<String> lines = new ArrayList<>();
    for (String topic : topics(broker)) {
      if (!topic.startsWith(prefix + ".public.")) {
        continue;
      }
      String table = topic.substring((prefix + ".public.").length());
      for (var record : broker.records(topic)) {
        JsonNode value = record.value() == null ? null : SentBodies.json(record.value());
        String place = table + " " + (value == null ? "tombstone" : value.get("op").asText());
        lines.add(place + " key " + record.key());
        for (String row : value == null ? List.<String>of() : List.of("before", "after")) {
          value
              .get(row)
              .properties()
              .forEach(
                  column ->
                      lines.add(
                          "%s %s.%s %s".formatted(place, row, column.getKey(), column.getValue())));
        }
      }
    }
    return lines;
  }
}
