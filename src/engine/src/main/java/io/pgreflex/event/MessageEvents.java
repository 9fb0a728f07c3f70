package io.pgreflex.event;

import io.pgreflex.api.Operation;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.List;
import java.util.Map;

/**
 * Events that are a body with headers rather than a change to a row: a notification, an outbox
 * event, a polled row. A message is an insert of a row with those two columns, so it is queued,
 * stored and parked like any event. A TRUNCATE among messages says that some may have been missed.
 */
public final class MessageEvents {
  public static final int BODY = 0;
  public static final int HEADERS = 1;

  private MessageEvents() {}

  /** The relation of a source's messages. Their headers are a JSON object. */
  public static Relation shape(String source, ColumnType body) {
    var headers = new ColumnDefinition("headers", ColumnType.JSONB);
    List<ColumnDefinition> columns = List.of(new ColumnDefinition("body", body), headers);
    return new Relation(source, "", source, columns, List.of(), false);
  }

  /** Messages of one key, a {@link Hash}, are kept in order and wait behind a parked one. */
  public static Event of(
      Commit commit, long ordinal, Relation shape, Tuple bodyAndHeaders, long key) {
    return new Event(commit, ordinal, shape, Operation.INSERT, null, bodyAndHeaders, key);
  }

  public static ColumnType bodyType(Event message) {
    return message.relation().columns().get(BODY).type();
  }

  /** The headers of a message, as {@link ExactJson#parse} gives them. Other events have none. */
  public static Map<?, ?> headers(Event event) {
    Tuple message = event.relation().isMessage() ? event.after() : null;
    String json = message == null ? null : message.text(HEADERS);
    return json != null && ExactJson.parse(json) instanceof Map<?, ?> members ? members : Map.of();
  }

  public static Event gap(Commit commit, long ordinal, Relation shape) {
    return new Event(commit, ordinal, shape, Operation.TRUNCATE, null, null, 0);
  }
}
