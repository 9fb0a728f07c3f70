package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Hash;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.Map;

/** A message that a shared source received and could not read. It is only ever parked. */
public final class UnreadableEvent {
  private static final Relation SHAPE = MessageEvents.shape("unreadable", ColumnType.TEXT);

  private UnreadableEvent() {}

  /** The place where the message was found, together with the commit, tells it from any other. */
  public static Event of(Commit commit, String place, String body, String reason) {
    Tuple row = Tuple.of(body, ExactJson.write(Map.of("reason", reason)));
    return MessageEvents.of(commit, 0, SHAPE, row, Hash.of(place));
  }

  @SuppressWarnings("ReferenceEquality") // A real source may have the same name.
  public static boolean is(Event event) {
    return event.relation() == SHAPE;
  }

  public static String reason(Event event) {
    String headers = requireNonNull(requireNonNull(event.after()).text(MessageEvents.HEADERS));
    return String.valueOf(((Map<?, ?>) requireNonNull(ExactJson.parse(headers))).get("reason"));
  }
}
