package io.pgreflex.event;

import java.util.List;
import java.util.Map;

/**
 * Events that are handed on together: whole transactions, or one part of a large one.
 *
 * @param events in commit order; may be empty
 * @param next every transaction before this position has now been handed on in full
 * @param open whether the last transaction continues in the next batch
 * @param writers the id of the reaction that wrote each transaction, if it signed it
 */
public record EventBatch(
    List<Event> events, Position next, boolean open, Map<Commit, String> writers) {
  public EventBatch(List<Event> events, Position next, boolean open) {
    this(events, next, open, Map.of());
  }

  /** The index just past the transaction that the event at {@code index} belongs to. */
  public static int endOfTransaction(List<Event> events, int index) {
    Commit commit = events.get(index).commit();
    int end = index + 1;
    while (end < events.size() && events.get(end).commit().equals(commit)) {
      end++;
    }
    return end;
  }
}
