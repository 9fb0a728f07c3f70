package io.pgreflex.reaction.kafka;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.reaction.kafka.BatchSend.Outcome;
import io.pgreflex.trace.DeliverySpans;
import io.pgreflex.trace.Traces;
import io.pgreflex.value.ExactJson;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Producer;
import org.jboss.logging.Logger;

/**
 * Sends a whole batch without waiting, and returns when the broker has acknowledged all of it.
 * After a refusal it sends one record at a time, which shows whose fault that was.
 */
final class KafkaSink implements Sink {
  // Bad events tend to come together, and each refusal within a batch costs a new producer.
  private static final int SINGLY_AFTER_REFUSAL = 200;
  private static final int ENDLESS_SPLITS = 20;
  private static final long WATCH_MS = 200;

  private final KafkaClientSettings client;
  private final String reaction;
  private final RecordFactory records;
  private final Set<String> written = new HashSet<>();
  // Sending blocks, so it has its own thread while the caller's watches for endless splits.
  private final ExecutorService sender;
  private Producer<byte[], byte[]> producer;
  private int batchBytes;
  private int singly;

  KafkaSink(KafkaClientSettings client, String reaction, RecordFactory records) {
    this.client = client;
    this.reaction = reaction;
    this.records = records;
    this.batchBytes = ProducerSettings.batchBytes(client);
    this.producer = ProducerSettings.connect(client, reaction, batchBytes);
    this.sender =
        Executors.newSingleThreadExecutor(
            task -> SupervisedThreads.thread("kafka " + reaction, task));
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    int from = 0;
    while (true) {
      int batchBytesBefore = batchBytes;
      Outcome outcome = send(events.subList(from, events.size()));
      SendFailure failure = outcome.failure();
      if (failure == null) {
        singly = Math.max(0, singly - events.size());
        return;
      }
      from += failure.index();
      String topic = failure.topic();
      if (topic == null) {
        throw Rejection.passOver(from, requireNonNull(failure.cause().getMessage()));
      }
      Fault fault = client.fault(failure.cause()).in("Topic " + ExactJson.write(topic));
      if (outcome.aborted() && fault.kind() != Fault.Kind.OUTAGE) {
        closeProducer();
        producer = ProducerSettings.connect(client, reaction, batchBytes);
        singly = batchBytes < batchBytesBefore ? 0 : events.size();
      } else if (isOwnFault(fault, topic)) {
        singly = SINGLY_AFTER_REFUSAL;
        throw Rejection.of(from, fault.getMessage());
      } else {
        throw new PartialWrite(events.get(from), fault);
      }
    }
  }

  @Override
  public void close() {
    closeProducer();
    sender.shutdownNow();
  }

  /** Also ends the sending thread's wait for the broker. An interrupt would cut this short. */
  private void closeProducer() {
    boolean interrupted = Thread.interrupted();
    try {
      producer.close(Duration.ZERO);
    } catch (RuntimeException e) {
      Logger.getLogger(KafkaSink.class).debug("The Kafka producer did not close cleanly.", e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private Outcome send(List<Event> events) {
    DeliverySpans spans = Traces.current();
    var outcome =
        sender.submit(
            () -> {
              try (var unused = spans.bind()) {
                return new BatchSend(client, producer, records, written).send(events, singly);
              }
            });
    try {
      return await(outcome);
    } catch (ExecutionException e) {
      throw client.fault(e);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /**
   * The producer splits a batch that is too large into parts of batch.size, and does so without end
   * if the topic takes less than that. This method then closes the producer, so that smaller
   * batches can be tried.
   */
  private Outcome await(Future<Outcome> outcome) throws ExecutionException, InterruptedException {
    double splits = Double.NaN;
    while (true) {
      try {
        return outcome.get(WATCH_MS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException slow) {
        double now = ProducerSettings.splits(producer);
        splits = Double.isNaN(splits) ? now : splits;
        if (now - splits > ENDLESS_SPLITS) {
          batchBytes /= 4;
          producer.close(Duration.ZERO);
          return outcome.get();
        }
      }
    }
  }

  private boolean isOwnFault(Fault fault, String topic) {
    return switch (fault.code()) {
      case NO_TOPIC, TOPIC_FORBIDDEN -> !records.isFixed(topic);
      default -> fault.kind() == Fault.Kind.DATA;
    };
  }
}
