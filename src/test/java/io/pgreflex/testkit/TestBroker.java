package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.security.auth.callback.Callback;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredJws;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real Kafka broker in this process. It creates no topic unasked. */
public final class TestBroker implements AutoCloseable {
  // Held, since the JDK forgets the level of a logger that nobody refers to.
  private static final List<Logger> NOISY =
      Stream.of("kafka", "org.apache.kafka", "state.change.logger").map(Logger::getLogger).toList();
  private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
  private static final String OAUTH =
      "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";
  private static TestBroker shared;

  private final int port = Ports.free();
  private final int loginPort = Ports.free();
  private final int controllerPort = Ports.free();
  private final Path folder =
      Unchecked.get(() -> Files.createTempDirectory(Path.of("target").toAbsolutePath(), "kafka"));
  private final int advertisedPort;
  private final Map<String, String> settings;
  private KafkaRaftServer server;

  /** Kafka's client wants a token to have a signature, and its unsecured validator wants none. */
  public static final class UnsignedTokens extends OAuthBearerUnsecuredValidatorCallbackHandler {
    @Override
    public void handle(Callback[] callbacks) {
      if (callbacks[0] instanceof OAuthBearerValidatorCallback login) {
        String unsigned = login.tokenValue().replaceFirst("[^.]*$", "");
        login.token(new OAuthBearerUnsecuredJws(unsigned, "sub", "scope"));
      }
    }
  }

  /** One for a test that stops it. */
  public TestBroker() {
    this(0);
  }

  /** One that sends its clients to a relay's port, unless that is 0. */
  public TestBroker(int relayPort) {
    this(relayPort, Map.of());
  }

  /** One with these of Kafka's settings in place of ours. */
  public TestBroker(int relayPort, Map<String, String> settings) {
    this.settings = settings;
    NOISY.forEach(logger -> logger.setLevel(Level.OFF));
    advertisedPort = relayPort == 0 ? port : relayPort;
    Formatter formatter =
        new Formatter()
            .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
            .setNodeId(1)
            .setClusterId(Uuid.randomUuid().toString())
            .setControllerListenerName("CONTROLLER")
            .setReleaseVersion(MetadataVersion.latestProduction())
            .setMetadataLogDirectory(folder.toString())
            .addDirectory(folder.toString());
    Unchecked.run(formatter::run);
    start();
  }

  public static synchronized TestBroker shared() {
    if (shared == null) {
      shared = new TestBroker();
    }
    return shared;
  }

  /** For {@code bootstrapServers}. */
  public String address() {
    return "127.0.0.1:" + advertisedPort;
  }

  /** The keys for a listener that asks for SASL. The password that it accepts is "right". */
  public String login(String password) {
    return """
        bootstrapServers: '127.0.0.1:%d', properties: {security.protocol: SASL_PLAINTEXT, sasl.mechanism: PLAIN, \
        sasl.jaas.config: '%s required username="app" password="%s";'}"""
        .formatted(loginPort, LOGIN, password);
  }

  /** The same for OAUTHBEARER. The listener accepts any token that has a subject. */
  public String loginWithTokenFrom(String url) {
    return """
        bootstrapServers: '127.0.0.1:%d', properties: {security.protocol: SASL_PLAINTEXT, sasl.mechanism: OAUTHBEARER, \
        sasl.login.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler, \
        sasl.oauthbearer.token.endpoint.url: '%s', sasl.jaas.config: '%s required clientId="app" clientSecret="right";'}"""
        .formatted(loginPort, url, OAUTH);
  }

  public int port() {
    return port;
  }

  /** A topic of one partition, with a name that no other test has. */
  public String newTopic() {
    return createTopic("t" + UUID.randomUUID(), 1, Map.of());
  }

  public String createTopic(String name, int partitions, Map<String, String> settings) {
    NewTopic topic = new NewTopic(name, partitions, (short) 1).configs(settings);
    admin(admin -> admin.createTopics(List.of(topic)).all());
    // A producer whose first batch comes before the leader is ready can stay out of sequence.
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      ends.put(new TopicPartition(name, partition), OffsetSpec.latest());
    }
    Eventually.holds(() -> admin(admin -> admin.listOffsets(ends).all()));
    return name;
  }

  /** All that the topic holds now, in order within each partition. */
  public List<ConsumerRecord<String, String>> records(String topic) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            address(),
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10);
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(each -> new TopicPartition(topic, each.partition()))
              .toList();
      consumer.assign(partitions);
      long count = consumer.endOffsets(partitions).values().stream().mapToLong(n -> n).sum();
      while (records.size() < count) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  /** Writes a record as another program would. */
  public void send(String topic, int partition, String value) {
    Map<String, Object> config = Map.of("bootstrap.servers", address());
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      Unchecked.run(
          () -> producer.send(new ProducerRecord<>(topic, partition, "key", value)).get());
    }
  }

  /** The sum of the offsets that a group has committed. */
  public long committed(String group) {
    return admin(admin -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  /** How many members of a group have partitions. */
  public long members(String group) {
    return admin(admin -> admin.describeConsumerGroups(List.of(group)).all())
        .get(group)
        .members()
        .stream()
        .filter(member -> !member.assignment().topicPartitions().isEmpty())
        .count();
  }

  public <T> T admin(Function<Admin, KafkaFuture<T>> request) {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      return Unchecked.get(() -> request.apply(admin).get());
    }
  }

  public List<String> values(String topic) {
    return records(topic).stream().map(ConsumerRecord::value).toList();
  }

  public static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  /** Copies its files between a stop and a start, and returns the work of going back to them. */
  public Runnable backup() {
    File copy = new File(folder + "-backup");
    whileStopped(() -> FileUtils.copyDirectory(folder.toFile(), copy));
    return () ->
        whileStopped(
            () -> {
              FileUtils.cleanDirectory(folder.toFile());
              FileUtils.copyDirectory(copy, folder.toFile());
            });
  }

  private void whileStopped(IORunnable work) {
    close();
    Unchecked.run(work::run);
    start();
  }

  /** Starts it again, with its topics, after {@link #close}. */
  public void start() {
    Properties config = new Properties();
    Unchecked.run(
        () ->
            config.load(
                new StringReader(
                    """
                    process.roles=broker,controller
                    node.id=1
                    controller.quorum.voters=1@127.0.0.1:%2$d
                    controller.listener.names=CONTROLLER
                    listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SASL_PLAINTEXT://127.0.0.1:%4$d
                    advertised.listeners=PLAINTEXT://%3$s,SASL_PLAINTEXT://127.0.0.1:%4$d
                    sasl.enabled.mechanisms=PLAIN,OAUTHBEARER
                    listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class=%7$s
                    listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=%6$s required unsecuredLoginStringClaim_sub="broker";
                    listener.name.sasl_plaintext.plain.sasl.jaas.config=%5$s required user_app="right";
                    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
                    auto.create.topics.enable=false
                    offsets.topic.replication.factor=1
                    offsets.topic.num.partitions=1
                    group.initial.rebalance.delay.ms=0
                    group.min.session.timeout.ms=1000
                    log.cleaner.dedupe.buffer.size=2097152
                    controlled.shutdown.enable=false
                    broker.heartbeat.interval.ms=200
                    """
                        .formatted(
                            port,
                            controllerPort,
                            address(),
                            loginPort,
                            LOGIN,
                            OAUTH,
                            UnsignedTokens.class.getName()))));
    config.putAll(settings);
    config.put("log.dirs", folder.toString());
    server = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
    server.startup();
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
