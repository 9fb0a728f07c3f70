package io.pgreflex.reaction.kafka;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.Client;
import io.pgreflex.pipeline.Interruption;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.TemplateException;
import io.pgreflex.value.Json;
import io.smallrye.reactive.messaging.kafka.KafkaProducer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Sends a whole batch without waiting, and returns when the broker has acknowledged all of it. */
final class KafkaSink implements Sink {
  private final Client client;
  private final Records records;
  private final KafkaProducer<byte[], byte[]> producer;

  KafkaSink(Client client, String reaction, Records records) {
    this.client = client;
    this.records = records;
    this.producer = Producers.connect(client, reaction);
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    Failure failure = await(sending -> send(sending, events));
    if (failure == null) {
      return;
    }
    String topic = failure.topic();
    if (topic == null) {
      throw Rejection.passOver(failure.index(), requireNonNull(failure.cause().getMessage()));
    }
    if (isOwnFault(failure.cause(), topic)) {
      throw Rejection.of(
          failure.index(),
          "Kafka refused it for topic %s: %s."
              .formatted(Json.write(topic), client.reason(failure.cause())));
    }
    Fault outage = client.fault(failure.cause()).in("Topic " + Json.write(topic));
    throw new Interruption(events.get(failure.index()), outage);
  }

  @Override
  public void close() {
    // Closing from here first ends a wait for the broker, which would hold up the sending thread.
    boolean interrupted = Thread.interrupted();
    try {
      producer.unwrap().close(Duration.ZERO);
      producer.close();
    } catch (RuntimeException e) {
      Logger.getLogger(KafkaSink.class).debug("The Kafka producer did not close cleanly.", e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** One hop to SmallRye's sending thread for the batch, where its send would take one a record. */
  private @Nullable Failure await(Function<Producer<byte[], byte[]>, @Nullable Failure> work) {
    try {
      return producer.runOnSendingThread(work).subscribeAsCompletionStage().get();
    } catch (ExecutionException e) {
      throw client.fault(e);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private @Nullable Failure send(Producer<byte[], byte[]> sending, List<Event> events) {
    AtomicReference<@Nullable Failure> first = new AtomicReference<>();
    Consumer<Failure> failures = failure -> first.updateAndGet(failure::earlier);
    Barriers barriers = new Barriers(client, sending, failures);
    for (int i = 0; i < events.size() && first.get() == null; i++) {
      int index = i;
      try {
        for (var record : records.of(events.get(index))) {
          String topic = record.topic();
          if (records.areTyped()) {
            barriers.before(index, events.get(index), topic);
            if (first.get() != null) {
              break;
            }
          }
          var unused =
              sending.send(
                  record,
                  (metadata, cause) -> {
                    if (cause != null) {
                      failures.accept(new Failure(index, topic, cause));
                    }
                  });
        }
      } catch (TemplateException | Fault e) {
        failures.accept(new Failure(index, null, e));
      }
    }
    barriers.finish();
    sending.flush();
    return first.get();
  }

  private boolean isOwnFault(Exception failure, String topic) {
    boolean badTopic =
        failure instanceof InvalidTopicException
            || failure instanceof TopicAuthorizationException
            || failure.getCause() instanceof UnknownTopicOrPartitionException;
    return badTopic
        ? !records.isFixed(topic)
        : failure instanceof RecordTooLargeException || failure instanceof InvalidRecordException;
  }
}
