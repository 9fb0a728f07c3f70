package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Hash;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.util.Map;

/** What a shared source received and could not read, as a message that is only ever parked. */
public final class Junk {
  private static final Relation SHAPE = Messages.shape("unreadable", Type.TEXT);

  private Junk() {}

  /**
   * @param place where it was found. Together with the commit it tells this from any other
   */
  public static Event of(Commit commit, String place, String body, String reason) {
    Tuple row = Tuple.of(body, Json.write(Map.of("reason", reason)));
    return Messages.of(commit, 0, SHAPE, row, Hash.of(place));
  }

  @SuppressWarnings("ReferenceEquality") // A real source may have the same name.
  public static boolean is(Event event) {
    return event.relation() == SHAPE;
  }

  public static String reason(Event junk) {
    String headers = requireNonNull(requireNonNull(junk.after()).text(Messages.HEADERS));
    return String.valueOf(((Map<?, ?>) requireNonNull(Json.parse(headers))).get("reason"));
  }
}
