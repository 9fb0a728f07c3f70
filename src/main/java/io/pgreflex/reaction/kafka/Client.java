package io.pgreflex.reaction.kafka;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.smallrye.reactive.messaging.kafka.KafkaProducer;
import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaProducer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The settings of the Kafka client, and its failures in words that hold none of its secrets. */
final class Client {
  private static final int WAIT_MS = 5_000;
  private static final String JAAS = "sasl.jaas.config";
  private static final Pattern SERVER =
      Pattern.compile("\\s*(\\w+://)?[\\w.:%\\[\\]-]+:\\d{1,5}\\s*");
  private static final Pattern SECRET = Pattern.compile("password|secret|jaas|keystore\\.key");
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "acks",
          "all",
          "batch.size",
          "131072",
          "buffer.memory",
          "8388608",
          // JMX and telemetry cost memory, and nothing here reads them.
          "metric.reporters",
          "",
          "enable.metrics.push",
          "false",
          "max.block.ms",
          "10000",
          "request.timeout.ms",
          "15000",
          "delivery.timeout.ms",
          "45000");
  private static final Map<String, String> RESERVED =
      Map.of(
          "bootstrap.servers", "Use the key bootstrapServers.",
          "key.serializer", "Use the key format.",
          "value.serializer", "Use the key format.",
          "transactional.id", "Delivery is at least once; deduplicate by the event id.");

  private final String servers;
  private final Map<String, Object> config = new HashMap<>(DEFAULTS);

  Client(String servers, Map<String, String> properties) {
    this.servers = servers;
    if (!Stream.of(servers.split(",", -1)).allMatch(SERVER.asMatchPredicate())) {
      throw new BadSetting(
          "bootstrapServers must be host:port, or several with commas between.",
          "bootstrapServers");
    }
    properties.forEach(Client::check);
    config.putAll(properties);
    config.put("bootstrap.servers", servers);
    config.put("key.serializer", ByteArraySerializer.class.getName());
    config.put("value.serializer", ByteArraySerializer.class.getName());
    try {
      // It also refuses what contradicts idempotence, unless the user has turned that off.
      config.putIfAbsent("enable.idempotence", String.valueOf(!"1".equals(config.get("acks"))));
      if (!Boolean.parseBoolean((String) config.get("enable.idempotence"))) {
        // Without idempotence, only this keeps a retried request from being overtaken.
        config.putIfAbsent("max.in.flight.requests.per.connection", "1");
      }
      checkLogin(new ProducerConfig(config));
    } catch (KafkaException e) {
      throw new BadSetting(reason(e) + ".", "properties");
    }
  }

  KafkaProducer<byte[], byte[]> connect(String reaction) {
    Map<String, Object> own = new HashMap<>(config);
    own.putIfAbsent("client.id", "pgreflex-" + reaction);
    try {
      return new ReactiveKafkaProducer<>(
          own, reaction, WAIT_MS, false, null, null, null, (producer, settings) -> {});
    } catch (KafkaException e) {
      throw fault(e);
    }
  }

  List<Fault> diagnose() {
    try (Admin admin = Admin.create(config)) {
      admin.describeCluster(new DescribeClusterOptions().timeoutMs(WAIT_MS)).nodes().get();
      return List.of();
    } catch (ExecutionException | KafkaException e) {
      return List.of(fault(e));
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  Fault fault(Throwable failure) {
    String problem = "Kafka at %s: %s.".formatted(servers, reason(failure));
    return failure instanceof RetriableException || failure.getCause() instanceof RetriableException
        ? Fault.outage(problem)
        : new Fault(
            Fault.Kind.SETUP,
            problem,
            "Check bootstrapServers, properties and the topic's rights.");
  }

  String reason(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    if (root instanceof UnknownTopicOrPartitionException) {
      return "the topic does not exist";
    }
    String reason = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    for (Map.Entry<String, Object> entry : config.entrySet()) {
      String value = entry.getValue().toString();
      if (SECRET.matcher(entry.getKey()).find() && !value.isEmpty()) {
        reason = reason.replace(value, "[hidden]");
      }
    }
    return reason.replaceFirst("\\.$", "");
  }

  /** Its parser quotes the words that it stumbles on, a password among them. */
  private static void checkLogin(ProducerConfig config) {
    try {
      if (config.getPassword(JAAS) != null) {
        var unused = JaasContext.loadClientContext(config.values());
      }
    } catch (IllegalArgumentException | KafkaException e) {
      throw new BadSetting(JAAS + " is not a valid JAAS entry.", "properties", JAAS);
    }
  }

  private static void check(String name, String value) {
    if (RESERVED.containsKey(name)) {
      throw new BadSetting(name + " cannot be set. " + RESERVED.get(name), "properties", name);
    }
    if (name.equals("acks") && value.strip().equals("0")) {
      throw new BadSetting(
          "acks must be all or 1: the checkpoint moves on the broker's acknowledgement.",
          "properties",
          name);
    }
  }
}
