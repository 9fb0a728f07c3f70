package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.util.IdentityHashMap;

/** Presents events as the handler API's changes. An instance is for one thread at a time. */
public final class EventViews {
  // Each ALTER TABLE and each reconnection brings new relations.
  private static final int MAX_SHAPES = 4096;

  private final IdentityHashMap<Relation, RowShape> shapes = new IdentityHashMap<>();

  public Change change(Event event) {
    if (shapes.size() > MAX_SHAPES) {
      shapes.clear();
    }
    return new ChangeView(event, shapes.computeIfAbsent(event.relation(), RowShape::new));
  }
}
