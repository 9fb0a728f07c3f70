package io.pgreflex.kafka;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.security.JaasContext;

/** The Kafka client's settings, and messages for its failures that reveal none of its secrets. */
public final class KafkaClientSettings {
  /** The header that holds the id of an event. */
  public static final String ID_HEADER = "pgreflex-id";

  /** How long a request for metadata or offsets may take. */
  public static final Duration WAIT = Duration.ofSeconds(5);

  private static final boolean IS_NATIVE =
      System.getProperty("org.graalvm.nativeimage.imagecode") != null;
  private static final String CODEC = "compression.type";
  private static final String JAAS = "sasl.jaas.config";
  private static final Pattern SERVER =
      Pattern.compile("\\s*(\\w+://)?[\\w.:%\\[\\]-]+:\\d{1,5}\\s*");
  private static final Pattern SECRET = Pattern.compile("password|secret|jaas|keystore\\.key");

  private final String servers;
  private final Map<String, Object> config = new HashMap<>();

  /**
   * @param properties the user's, which win over the defaults
   * @param reserved the properties that the user may not set, each with what to do instead
   * @param parser that of the producer or of the consumer, which refuses wrong values
   */
  public KafkaClientSettings(
      String servers,
      Map<String, String> properties,
      Map<String, String> defaults,
      Map<String, String> reserved,
      Function<Map<String, Object>, AbstractConfig> parser) {
    this.servers = servers;
    if (!Stream.of(servers.split(",", -1)).allMatch(SERVER.asMatchPredicate())) {
      throw new BadSetting(
          "bootstrapServers must be host:port, or several with commas between.",
          "bootstrapServers");
    }
    for (String name : properties.keySet()) {
      String advice =
          name.equals("bootstrap.servers") ? "Use the key bootstrapServers." : reserved.get(name);
      if (advice != null) {
        throw new BadSetting(name + " cannot be set. " + advice, "properties", name);
      }
    }
    if (IS_NATIVE && properties.getOrDefault(CODEC, "").strip().matches("(?i)snappy|zstd")) {
      throw new BadSetting(
          "A native executable has neither snappy nor zstd. Use lz4 or gzip.", "properties", CODEC);
    }
    // JMX and telemetry cost memory, and nothing here reads them.
    config.put("metric.reporters", "");
    config.put("enable.metrics.push", "false");
    config.putAll(defaults);
    config.putAll(properties);
    config.put("bootstrap.servers", servers);
    try {
      checkLogin(parser.apply(config));
    } catch (KafkaException e) {
      throw new BadSetting(reason(e) + ".", "properties");
    }
    OAuthUrls.allow(properties);
  }

  public static void checkTopic(String name, String key) {
    if (!name.matches("(?!\\.\\.?$)[\\w.-]{1,249}")) {
      throw new BadSetting(
          key + " must be 1 to 249 letters, digits, dots, dashes and underscores.", key);
    }
  }

  public static Fault missing(String topic) {
    return new Fault(FailureCode.NO_TOPIC, "The topic " + topic + " does not exist.");
  }

  /** The config for one source or reaction. The broker knows the client by that id. */
  public Map<String, Object> config(String owner) {
    Map<String, Object> own = new HashMap<>(config);
    own.putIfAbsent("client.id", "pgreflex-" + owner);
    return own;
  }

  public Admin admin() {
    return Admin.create(config);
  }

  /** Checks that a broker answers, and has these topics. */
  public List<Fault> diagnose(List<String> topics) {
    try (Admin admin = admin()) {
      Set<String> known =
          admin.listTopics(new ListTopicsOptions().timeoutMs((int) WAIT.toMillis())).names().get();
      return topics.stream()
          .filter(topic -> !known.contains(topic))
          .map(KafkaClientSettings::missing)
          .toList();
    } catch (ExecutionException | KafkaException e) {
      return List.of(fault(e));
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  public Fault unanswered() {
    return Fault.outage("Kafka at " + servers + " does not answer.");
  }

  public Fault fault(Throwable failure) {
    return KafkaFailures.fault(failure, "Kafka at %s: %s.".formatted(servers, reason(failure)));
  }

  public String reason(Throwable failure) {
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

  /** Replaces the JAAS parser's message, which may quote a password. */
  private static void checkLogin(AbstractConfig config) {
    try {
      if (config.getPassword(JAAS) != null) {
        var unused = JaasContext.loadClientContext(config.values());
      }
    } catch (IllegalArgumentException | KafkaException e) {
      throw new BadSetting(JAAS + " is not a valid JAAS entry.", "properties", JAAS);
    }
  }
}
