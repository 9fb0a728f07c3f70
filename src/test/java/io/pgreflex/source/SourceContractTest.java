package io.pgreflex.source;

import io.pgreflex.source.cloudevents.CloudEventsSource;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.SourceContract;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.Unchecked;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The {@link SourceContract}, for each kind of source. */
class SourceContractTest {
  abstract static class OfTable extends SourceContract {
    @Override
    protected Promise promise() {
      return Promise.EXACTLY_ONCE;
    }

    @Override
    protected void emit(int id) {
      rig.source.sql("INSERT INTO items VALUES (%1$d, %1$d)".formatted(id));
    }

    @Override
    protected void awaitListening() {
      rig.source.awaitRows("SELECT count(position) FROM pgreflex.sources", "1");
    }
  }

  @Nested
  class Replication extends OfTable {
    @Override
    protected String config() {
      return config("kind: postgres, dsn: '${SOURCE}', tables: [items]", "after.id");
    }
  }

  @Nested
  class Poll extends OfTable {
    @Override
    protected String config() {
      return config(
          "kind: postgres-poll, dsn: '${SOURCE}', table: items, pollSince: n, pollInterval: 50ms",
          "after.id");
    }
  }

  @Nested
  class Outbox extends OfTable {
    @Override
    protected String config() {
      return config("kind: postgres-outbox, dsn: '${SOURCE}'", "after.new.id");
    }

    @Override
    protected void awaitListening() {
      super.awaitListening();
      rig.source.sql(
          """
          INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)
          VALUES ('k', 1, 'INSERT', 'public', 'items') ON CONFLICT DO NOTHING""");
    }
  }

  @Nested
  class Notify extends SourceContract {
    private String prober = "0";

    @Override
    protected String config() {
      return config("kind: postgres-notify, dsn: '${SOURCE}', channels: [items]", "after.id");
    }

    @Override
    protected Promise promise() {
      return Promise.GAP_REPORTED;
    }

    @Override
    protected void emit(int id) {
      rig.source.sql("NOTIFY items, '{\"id\": %d}'".formatted(id));
    }

    /** A connection newer than the lease, the oldest lock, has sent the probe after LISTEN. */
    @Override
    protected void awaitListening() {
      String sql =
          """
          SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> %s
            AND application_name = 'pgreflex probe' AND query LIKE '%%pg_notify%%'
            AND backend_start > (SELECT min(backend_start) FROM pg_stat_activity JOIN pg_locks USING (pid)
              WHERE datname = current_database() AND locktype = 'advisory' AND granted)"""
              .formatted(prober);
      Eventually.holds(() -> prober = rig.source.value(sql));
    }
  }

  abstract static class OfTopic extends SourceContract {
    private final TestBroker broker;
    private final String topic;

    OfTopic(TestBroker broker) {
      this.broker = broker;
      this.topic = broker.newTopic();
    }

    TestBroker broker() {
      return broker;
    }

    @Override
    protected String config() {
      return config(
          "kind: kafka, bootstrapServers: '%s', topics: [%s], groupId: %2$s"
              .formatted(broker.address(), topic),
          "after.id");
    }

    @Override
    protected Promise promise() {
      return Promise.AT_LEAST_ONCE;
    }

    @Override
    protected void emit(int id) {
      String writer =
          "kind: kafka, bootstrapServers: '%s', topic: %s, typed: true"
              .formatted(broker.address(), topic);
      Unchecked.run(() -> Samples.write(writer, Samples.item(id, "")));
    }
  }

  @Nested
  class Kafka extends OfTopic {
    Kafka() {
      super(TestBroker.shared());
    }
  }

  @Nested
  @Tag("long")
  class KafkaWhoseBrokerRestarts extends OfTopic {
    KafkaWhoseBrokerRestarts() {
      super(new TestBroker());
    }

    @Override
    protected void cut() {
      broker().close();
      broker().start();
    }

    @AfterEach
    void stopBroker() {
      rig.stop();
      broker().close();
    }
  }

  /** Its sender repeats each event until it is accepted, as a broker does. */
  @Nested
  class CloudEvents extends SourceContract {
    private static final String TOKEN = "token: 0123456789abcdef";

    private final Vertx vertx = Vertx.vertx();
    private final ExecutorService sender = Executors.newSingleThreadExecutor();
    private final List<HttpConnection> connections = new CopyOnWriteArrayList<>();
    private int port;

    @BeforeEach
    void listen() {
      port =
          vertx
              .createHttpServer()
              .connectionHandler(connections::add)
              .requestHandler(
                  request ->
                      ((CloudEventsSource) rig.config().sources().get(0).source()).receive(request))
              .listen(0, "127.0.0.1")
              .toCompletionStage()
              .toCompletableFuture()
              .join()
              .actualPort();
    }

    @AfterEach
    void stopListening() {
      sender.shutdownNow();
      vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    @Override
    protected String config() {
      return config("kind: cloudevents, " + TOKEN, "after.id");
    }

    @Override
    protected Promise promise() {
      return Promise.AT_LEAST_ONCE;
    }

    @Override
    protected void emit(int id) {
      String writer =
          "kind: http, format: cloudevents, typed: true, baseUrl: 'http://127.0.0.1:%d', %s"
              .formatted(port, TOKEN);
      sender.execute(() -> Eventually.holds(() -> Samples.write(writer, Samples.item(id, ""))));
    }

    @Override
    protected void cut() {
      connections.forEach(HttpConnection::close);
      super.cut();
    }
  }

  /** A trigger that has all its events from the start. */
  abstract static class OfWorkflow extends SourceContract {
    static String workflow(String trigger, String steps) {
      return """
          state: {dsn: '${SOURCE}'}
          workflows: [{id: sync, trigger: '%s', retryAttempts: 0, steps: [%s]}]
          """
          .formatted(trigger, steps);
    }

    @Override
    protected Promise promise() {
      return Promise.EXACTLY_ONCE;
    }

    @Override
    protected void emit(int id) {}
  }

  @Nested
  class Timer extends OfWorkflow {
    @Override
    protected String config() {
      return workflow(
          "timer://t?period=10ms&repeatCount=" + EVENTS,
          """
          {setBody: {query: "CALL record('add', $1, $1)", params: ["${headers.timer.counter}"]}}, \
          {to: 'postgres:///execute?dsn=${TARGET}'}""");
    }

    @Override
    protected boolean outlivesRestart() {
      return false;
    }
  }

  @Nested
  class Csv extends OfWorkflow {
    @TempDir private Path folder;

    @BeforeEach
    void writeFile() throws Exception {
      String rows =
          IntStream.rangeClosed(1, EVENTS).mapToObj(id -> id + "\n").collect(Collectors.joining());
      Files.writeString(folder.resolve("rows.csv"), "id\n" + rows);
    }

    @Override
    protected String config() {
      return workflow(
          "csv://" + folder.resolve("rows.csv") + "?batch=1",
          """
          {to: {uri: 'postgres:///execute?dsn=${TARGET}&batch=true', query: "CALL record('add', :#id, :#id)"}}""");
    }
  }
}
