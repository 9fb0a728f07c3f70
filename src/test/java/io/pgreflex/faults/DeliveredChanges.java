package io.pgreflex.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgreflex.event.Position;
import io.pgreflex.testkit.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * What each reaction was given since the last audit, as "id|operation|version". Those that are at
 * least once are deduplicated by event id, as their receivers would be.
 */
final class DeliveredChanges implements AutoCloseable {
  static final List<String> EXACTLY_ONCE = List.of("direct", "queried", "threefold", "outbox");
  static final List<String> AT_LEAST_ONCE = List.of("webhook", "kafka", "log");

  private record Arrival(String event, String change) {}

  private final FaultDeployment deployment;
  private final ObjectMapper json = new ObjectMapper();
  private final KafkaConsumer<String, String> topic;
  private final Set<String> seen = new HashSet<>();
  private final Map<String, List<Arrival>> arrivals = new LinkedHashMap<>();
  private final Set<String> surprises = new HashSet<>();
  private int requests;

  DeliveredChanges(FaultDeployment deployment) {
    this.deployment = deployment;
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            deployment.broker.address(),
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10);
    topic = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    topic.assign(List.of(new TopicPartition(deployment.topic, 0)));
    AT_LEAST_ONCE.forEach(reaction -> arrivals.put(reaction, new ArrayList<>()));
  }

  /** By reaction, in the order of delivery. */
  Map<String, List<String>> read() {
    List<String> bodies = deployment.webhook.bodies();
    bodies.subList(requests, bodies.size()).forEach(body -> addJson("webhook", body));
    requests = bodies.size();
    for (boolean more = true; more; ) {
      var records = topic.poll(Duration.ofMillis(50));
      records.forEach(record -> addJson("kafka", record.value()));
      more = !records.isEmpty();
    }
    deployment.hosts.takeOutput().forEach(this::addLogged);
    // The lines of several hosts have no order but that of their ids.
    arrivals
        .get("log")
        .sort(Comparator.comparing(each -> Position.parse(each.event().split(":", -1)[2])));

    Map<String, List<String>> changes = new LinkedHashMap<>();
    arrivals.forEach(
        (reaction, all) -> changes.put(reaction, all.stream().map(Arrival::change).toList()));
    for (String reaction : EXACTLY_ONCE) {
      String calls = "SELECT id, op, version FROM calls WHERE reaction = '%s' ORDER BY seq";
      changes.put(reaction, deployment.target.database().rows(calls.formatted(reaction)));
    }
    return changes;
  }

  /** The lines in which a host has logged an exception that nobody expected. */
  Set<String> surprises() {
    return surprises;
  }

  void clear() {
    arrivals.values().forEach(List::clear);
    deployment.target.database().sql("DELETE FROM calls");
  }

  @Override
  public void close() {
    topic.close();
  }

  private void addLogged(String line) {
    if (line.contains("failed unexpectedly")) {
      surprises.add(line);
    }
    if (line.contains("seen ") && line.endsWith(" .")) {
      String[] words = line.substring(line.lastIndexOf("seen ")).split(" ", -1);
      add("log", words[1], words[2]);
    }
  }

  private void addJson(String reaction, String text) {
    JsonNode body = Unchecked.get(() -> json.readTree(text));
    for (JsonNode event : (body.isArray() ? body.valueStream() : Stream.of(body)).toList()) {
      add(
          reaction,
          event.get("id").asText(),
          String.join(
              "|",
              event.path(event.has("after") ? "after" : "before").path("id").asText(),
              event.get("operation").asText().toUpperCase(Locale.ROOT),
              event.path("after").path("version").asText("NULL")));
    }
  }

  private void add(String reaction, String event, String change) {
    if (seen.add(reaction + " " + event)) {
      arrivals.get(reaction).add(new Arrival(event, change));
    }
  }
}
