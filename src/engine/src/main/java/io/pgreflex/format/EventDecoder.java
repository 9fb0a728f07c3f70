package io.pgreflex.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.trace.Traces;
import io.pgreflex.value.ColumnDefinition;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the events that the formats {@code json} and {@code cloudevents} wrote with {@code typed:
 * true}. It is thread-safe.
 *
 * <p>It throws a {@link Fault} of kind CONFIG for an event that was written without its types, and
 * of kind DATA for anything else that it cannot read.
 */
public final class EventDecoder {
  private static final int MAX_SHAPE_CHARS = 4 << 20;

  // Callers limit the size of the input, and nested values are skipped without recursion.
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(100_000)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  /** An event, with a CloudEvent's proof of its sender; see {@link WebhookSigner#seal}. */
  public record Decoded(Event event, @Nullable String seal) {}

  private record Shape(String schema, String name, String json) {}

  private record Time(String text, long micros) {}

  private final String feed;
  private final AtomicLong shapeChars = new AtomicLong();
  private final Map<Shape, Relation> shapes = new ConcurrentHashMap<>();
  private volatile @Nullable Time lastTime;

  /** The feed is the id of the source that receives the events. */
  public EventDecoder(String feed) {
    this.feed = feed;
  }

  public static Fault untyped() {
    return Fault.config(
        "It was written without its types.", "Give the reaction that sends it typed: true.");
  }

  /** Decodes an envelope, or a CloudEvent in structured mode. */
  public Decoded one(byte[] json) {
    return read(json, false).get(0);
  }

  /** Decodes a JSON array of envelopes or CloudEvents. */
  public List<Decoded> batch(byte[] json) {
    return read(json, true);
  }

  private List<Decoded> read(byte[] json, boolean batch) {
    List<Decoded> all = new ArrayList<>();
    try (JsonParser in = JSON.createParser(json)) {
      if (in.nextToken() == JsonToken.START_ARRAY && batch) {
        while (in.nextToken() != JsonToken.END_ARRAY) {
          all.add(unwrap(EnvelopeFields.read(in, json)));
        }
      } else {
        all.add(unwrap(EnvelopeFields.read(in, json)));
      }
      if (in.nextToken() != null) {
        throw unreadable("more follows its end");
      }
      return all;
    } catch (IOException e) {
      throw unreadable("it is not valid JSON");
    } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
      throw unreadable("its id, identity or timestamp is malformed");
    } catch (IllegalArgumentException e) {
      throw unreadable(String.valueOf(e.getMessage()));
    }
  }

  private Decoded unwrap(EnvelopeFields outer) {
    if (outer.get("specversion") == null) {
      return new Decoded(event(outer), null);
    }
    Event event = dataOf(outer);
    Traces.received(event, outer::get);
    return new Decoded(event, outer.get(WebhookSigner.SEAL));
  }

  private Event dataOf(EnvelopeFields outer) {
    String encoded = outer.get("data_base64");
    EnvelopeFields data = outer.data();
    if (encoded != null) {
      return one(Base64.getDecoder().decode(encoded)).event;
    } else if (data != null && data.get("shape") != null) {
      return event(data);
    }
    boolean ours = outer.require("type").startsWith(CloudEventsFormat.TYPE);
    throw ours ? untyped() : unreadable("it is a CloudEvent of another type");
  }

  private Event event(EnvelopeFields envelope) {
    String name = envelope.require("operation");
    Operation operation =
        switch (name) {
          case "insert", "message" -> Operation.INSERT;
          case "update" -> Operation.UPDATE;
          case "delete" -> Operation.DELETE;
          case "truncate", "gap" -> Operation.TRUNCATE;
          default -> throw unreadable("its operation is unknown");
        };
    String source = envelope.require("source");
    Position position = position(envelope.require("id"), source);
    long micros = micros(envelope.require("timestamp"));
    Relation relation = relation(envelope, source);
    boolean update = operation == Operation.UPDATE;
    Tuple before =
        update || operation == Operation.DELETE ? row(envelope, "before", relation) : null;
    Tuple after = update || operation == Operation.INSERT ? row(envelope, "after", relation) : null;
    if (after != null && !relation.wholeOldRow() && after.only(relation.key()).equals(before)) {
      // PostgreSQL sent no old row, and Event.oldRow made this one.
      before = null;
    }
    Commit commit = new Commit(source, position.era(), position.lsn(), micros);
    UUID identity =
        relation.isTable() ? Event.NO_IDENTITY : UUID.fromString(envelope.require("identity"));
    return new Event(commit, position.ordinal(), relation, operation, before, after, identity);
  }

  /** Caches the last time, since parsing is slow and a transaction's events all have the same. */
  private long micros(String timestamp) {
    Time time = lastTime;
    if (time == null || !time.text.equals(timestamp)) {
      time =
          new Time(timestamp, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(timestamp)));
      lastTime = time;
    }
    return time.micros;
  }

  /** The inverse of {@link Event#id}. */
  private static Position position(String id, String source) {
    String rest = id.startsWith(source + ":") ? id.substring(source.length() + 1) : "";
    String[] parts = rest.split(":", -1);
    if (parts.length != 3 || parts[1].indexOf('/') < 0) {
      throw new NumberFormatException();
    }
    int dot = parts[2].indexOf('.');
    long feedNumber = dot < 0 ? 0 : Long.parseLong(parts[2].substring(0, dot));
    return new Position(
        Long.parseUnsignedLong(parts[0], 16),
        Position.parse(parts[1]),
        Event.firstOrdinal(feedNumber) + Long.parseLong(parts[2].substring(dot + 1)));
  }

  private Relation relation(EnvelopeFields envelope, String source) {
    String json = envelope.get("shape");
    if (json == null) {
      throw untyped();
    }
    String table = envelope.get("table");
    Shape shape =
        table != null
            ? new Shape(envelope.require("schema"), table, json)
            : new Shape("", requireNonNullElse(envelope.get("query"), source), json);
    if (shapeChars.get() > MAX_SHAPE_CHARS) {
      shapeChars.set(0);
      shapes.clear();
    }
    Relation relation = shapes.computeIfAbsent(shape, this::parseRelation);
    if (relation.isClock()
        || (relation.isMessage() && relation.indexOf("headers") != MessageEvents.HEADERS)) {
      throw unreadable("it is neither a change nor a message");
    }
    return relation;
  }

  private Relation parseRelation(Shape shape) {
    shapeChars.addAndGet((long) shape.schema.length() + shape.name.length() + shape.json.length());
    return RelationJson.read(feed, shape.schema, shape.name, shape.json);
  }

  private static Tuple row(EnvelopeFields envelope, String name, Relation relation) {
    Map<String, @Nullable String> values = envelope.row(name);
    if (values == null) {
      throw unreadable("it lacks " + name);
    }
    Map<String, @Nullable String> texts =
        requireNonNullElse(envelope.row(name + JsonFormat.TEXT), Map.of());
    Tuple.Builder row = new Tuple.Builder(relation.columns().size());
    for (ColumnDefinition column : relation.columns()) {
      String value = values.get(column.name());
      String text = texts.get(column.name());
      if (!values.containsKey(column.name())) {
        row.addNotSent();
      } else if (text == null && value != null && JsonFormat.needsText(column.type())) {
        throw unreadable("it lacks a value in " + name + JsonFormat.TEXT);
      } else {
        row.add(text != null ? text : value);
      }
    }
    return row.build();
  }

  private static Fault unreadable(String why) {
    return Fault.data("It is not an event of pgreflex: " + why + ".", "");
  }
}
