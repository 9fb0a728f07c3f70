package io.pgreflex.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A real Kafka broker in the driver's process. It stamps each record as it arrives. */
final class Broker implements AutoCloseable {
  private final int port = Stage.freePort();
  private final Path folder = Files.createTempDirectory("broker");
  private final KafkaRaftServer server;

  Broker() throws Exception {
    String settings =
        IOUtils.resourceToString("/broker.properties", UTF_8)
            .formatted(port, Stage.freePort(), folder.resolve("logs"));
    String file = Files.writeString(folder.resolve("properties"), settings).toString();
    StorageTool.execute(
        new String[] {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file},
        new PrintStream(OutputStream.nullOutputStream()));
    server = new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(file), false), Time.SYSTEM);
    server.startup();
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  /** Creates a topic of one partition, which is to receive every order once. */
  Finish topic(String name) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get();
    }
    return (running, stage, written) -> await(new TopicPartition(name, 0), running, written);
  }

  @Override
  public void close() throws Exception {
    server.shutdown();
    server.awaitShutdown();
    FileUtils.deleteDirectory(folder.toFile());
  }

  private Outcome await(TopicPartition topic, Running running, Written written) throws Exception {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest");
    try (var reader =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> only = List.of(topic);
      running.await("the last record", () -> reader.endOffsets(only).get(topic) >= written.rows());
      reader.assign(only);
      LongSummaryStatistics millis = new LongSummaryStatistics();
      long checksum = 0;
      while (millis.getCount() < written.rows()) {
        for (var record : reader.poll(Duration.ofSeconds(1))) {
          millis.accept(record.timestamp());
          checksum += Child.find("\"id\":(\\d+)", record.key());
        }
      }
      written.require(new Written(millis.getCount(), checksum));
      double rate = written.rows() * 1e3 / (millis.getMax() - millis.getMin());
      return new Outcome(rate, running.peakMegabytes(), Double.NaN, Double.NaN, Double.NaN);
    }
  }
}
