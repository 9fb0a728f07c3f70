package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.Message;
import io.pgreflex.api.Transaction;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.util.IdentityHashMap;
import java.util.Iterator;

/** Presents events as the types of the handler API. An instance is for one thread at a time. */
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

  public static Message message(Event event) {
    return new MessageView(event);
  }

  public static Transaction transaction(Commit commit, Iterator<Change> changes) {
    return new TransactionView(commit, changes);
  }
}
