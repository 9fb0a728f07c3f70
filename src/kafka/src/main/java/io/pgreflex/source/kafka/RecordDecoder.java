package io.pgreflex.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.format.EventDecoder;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.PendingBatch;
import io.pgreflex.pipeline.UnreadableEvent;
import io.pgreflex.trace.Traces;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Turns the records of a poll into events, up to the first of each partition that has to wait. */
record RecordDecoder(
    KafkaSource source, BatchReceiver receiver, WaitingPartitions waiting, EventDecoder decoder) {
  // The reactions are idle while a poll is decoded, so other cores can help with a large one.
  private static final int PARALLEL_FROM = 200;

  PolledBatch decode(ConsumerRecords<byte[], byte[]> records) {
    List<Event> events = new ArrayList<>(records.count());
    List<PolledBatch.Place> places = new ArrayList<>(records.count());
    for (TopicPartition partition : records.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> free =
          records.records(partition).stream()
              .takeWhile(record -> !waiting.mustWait(partition, record))
              .toList();
      List<Optional<Event>> decoded =
          (free.size() < PARALLEL_FROM ? free.stream() : free.parallelStream())
              .map(this::tryDecoding)
              .toList();
      for (int i = 0; i < free.size(); i++) {
        ConsumerRecord<byte[], byte[]> record = free.get(i);
        Event event;
        try {
          event = decoded.get(i).isPresent() ? decoded.get(i).get() : event(record);
        } catch (Fault unreadable) {
          waiting.block(partition, record.offset(), unreadable);
          break;
        }
        if (event != null) {
          Traces.received(event, name -> header(record, name));
          events.add(event);
          places.add(new PolledBatch.Place(partition, record.offset()));
        }
      }
    }
    return new PolledBatch(new PendingBatch(events, true), places);
  }

  private static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }

  /** Any thread may call this. An unreadable record is left to {@link #event}, in order. */
  private Optional<Event> tryDecoding(ConsumerRecord<byte[], byte[]> record) {
    try {
      return Optional.ofNullable(record.value()).map(json -> decoder.one(json).event());
    } catch (Fault unreadable) {
      return Optional.empty();
    }
  }

  /** Returns null for a tombstone, which holds no event, and for a record to skip. */
  private @Nullable Event event(ConsumerRecord<byte[], byte[]> record) {
    try {
      return record.value() == null ? null : decoder.one(record.value()).event();
    } catch (Fault fault) {
      boolean ours = record.headers().lastHeader(KafkaClientSettings.ID_HEADER) != null;
      return unreadable(record, ours ? EventDecoder.untyped() : fault);
    }
  }

  private @Nullable Event unreadable(ConsumerRecord<byte[], byte[]> record, Fault why) {
    Fault fault =
        why.in(
            "The record at offset %d of %s-%d"
                .formatted(record.offset(), record.topic(), record.partition()));
    if (source.skipUnreadable()) {
      receiver.status().error(fault.problem() + " It is skipped.");
      return null;
    }
    if (fault.kind() == Fault.Kind.CONFIG) {
      // Parking would quietly take in the whole topic, as dead letters that nobody can replay.
      throw new Fault(
          fault.code(),
          fault.problem(),
          "Give the reaction that writes the topic typed: true, with the format json or cloudevents."
              + " Then use a new topic, or drop the earlier records with skipUnreadable: true.");
    }
    if (!receiver.canPark()) {
      throw new Fault(
          fault.code(),
          fault.problem(),
          "Give the config a state database to park it in, or drop it with skipUnreadable: true.");
    }
    Commit commit =
        new Commit(source.id(), record.partition(), record.offset(), record.timestamp() * 1000);
    return UnreadableEvent.of(
        commit, record.topic(), new String(record.value(), UTF_8), fault.problem());
  }
}
