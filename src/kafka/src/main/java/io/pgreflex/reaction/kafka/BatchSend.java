package io.pgreflex.reaction.kafka;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.template.TemplateException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a batch of events, on the sink's sending thread. It ends at the first failure.
 *
 * <p>A broker refuses all the records that travel with a bad one, and the producer then goes on
 * with later records, which would overtake them. So a failure among several unanswered records
 * closes the producer at once, and blames none of them.
 */
final class BatchSend {
  /**
   * @param failure the earliest, or null if the broker has all the events
   * @param aborted whether the producer is closed. The failure then says only where to go on
   */
  record Outcome(@Nullable SendFailure failure, boolean aborted) {}

  private final Producer<byte[], byte[]> producer;
  private final RecordFactory records;
  private final Set<String> written;
  private final PartitionBarriers barriers;
  private final Thread sendingThread = Thread.currentThread();

  private final BitSet failed = new BitSet();
  private @Nullable SendFailure first;
  private int unanswered;
  private boolean aborted;

  /**
   * @param written the ids of events that the broker took after one that failed. They are skipped
   *     when they come again, and this pass adds its own
   */
  BatchSend(
      KafkaClientSettings client,
      Producer<byte[], byte[]> producer,
      RecordFactory records,
      Set<String> written) {
    this.producer = producer;
    this.records = records;
    this.written = written;
    this.barriers = new PartitionBarriers(client, producer, this::awaitAnswers, this::fail);
  }

  /** Each of the first {@code singly} events waits for the answer to each of its records. */
  Outcome send(List<Event> events, int singly) {
    int tried = 0;
    for (; tried < events.size() && failure() == null; tried++) {
      send(tried, events.get(tried), tried < singly);
    }
    barriers.finish();
    awaitAnswers();
    return outcome(events.subList(0, tried));
  }

  private synchronized Outcome outcome(List<Event> tried) {
    for (int i = first == null ? tried.size() : first.index(); i < tried.size(); i++) {
      if (!failed.get(i)) {
        written.add(tried.get(i).id());
      }
    }
    return new Outcome(first, aborted);
  }

  private List<ProducerRecord<byte[], byte[]>> recordsOf(int index, Event event) {
    try {
      return records.of(event);
    } catch (TemplateException | Fault e) {
      fail(new SendFailure(index, null, e));
      return List.of();
    }
  }

  private void send(int index, Event event, boolean alone) {
    boolean skipped = !written.isEmpty() && written.remove(event.id());
    for (var record : recordsOf(index, event)) {
      if (records.areTyped()) {
        barriers.before(index, event, record.topic());
      }
      if (skipped) {
        return;
      }
      SendFailure earlier = failure();
      if (earlier != null) {
        fail(new SendFailure(index, earlier.topic(), earlier.cause()));
        return;
      }
      send(index, record, alone);
      if (alone) {
        awaitAnswers();
      }
    }
  }

  private void send(int index, ProducerRecord<byte[], byte[]> record, boolean alone) {
    String topic = record.topic();
    synchronized (this) {
      unanswered++;
    }
    try {
      var unused = producer.send(record, (metadata, cause) -> answered(index, topic, cause, alone));
    } catch (KafkaException | IllegalStateException closed) {
      answered(index, topic, closed, alone);
    }
  }

  private void answered(int index, String topic, @Nullable Exception cause, boolean alone) {
    // A record that fails on the sending thread has not left the process, and was the last sent.
    boolean suspect = cause != null && !alone && !Thread.currentThread().equals(sendingThread);
    boolean aborts;
    synchronized (this) {
      aborts = suspect && !aborted;
      if (cause != null) {
        fail(new SendFailure(index, topic, cause));
      }
      aborted |= aborts;
      if (--unanswered == 0) {
        notifyAll();
      }
    }
    if (aborts) {
      producer.close(Duration.ZERO);
    }
  }

  private void awaitAnswers() {
    // This may return early when the producer has split a batch.
    producer.flush();
    synchronized (this) {
      try {
        while (unanswered > 0) {
          wait();
        }
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
  }

  private synchronized void fail(SendFailure failure) {
    failed.set(failure.index());
    first = first == null || failure.index() < first.index() ? failure : first;
  }

  private synchronized @Nullable SendFailure failure() {
    return first;
  }
}
