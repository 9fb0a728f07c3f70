package io.pgreflex.pipeline.lane;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.DeadLetterWriter;
import io.pgreflex.store.DeadLetterWriter.NewLetter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps the order of each key while some of its events are dead letters. Any thread may use it. */
final class ParkedKeys {
  /** With this many letters, more would help nobody, and the reaction counts as down. */
  static final int MAX_LETTERS = 250_000;

  private static final int MAX_UNSTORED = 1000;

  /** Events of a key wait if they come after {@code since}. */
  private record Hold(Position since, long tableKey) {}

  private final DeadLetterWriter letters;
  private final Map<Long, Hold> holds = new HashMap<>();
  // By key, the letters that were passed over and that no event has overtaken yet.
  private final Map<Long, TreeSet<Position>> passed = new HashMap<>();
  private volatile int count;

  // Letters are stored in batches, since a commit for each would make a run of failures slow.
  private final List<NewLetter> unstored = new ArrayList<>();
  private final List<Position> suspected = new ArrayList<>();

  ParkedKeys(DeadLetterWriter letters) {
    this.letters = letters;
  }

  /** Starts again from these letters, which are in commit order. */
  synchronized void reset(List<DeadLetter> parked) {
    holds.clear();
    passed.clear();
    count = 0;
    for (DeadLetter letter : parked) {
      remember(letter.state(), letter.position(), letter.key(), letter.oldKey(), letter.tableKey());
    }
  }

  void requireRoom() {
    if (count >= MAX_LETTERS) {
      throw Fault.outage(
          "It has " + MAX_LETTERS + " dead letters, which is the limit.",
          "Replay or discard some with `pgreflex dead-letters`.");
    }
  }

  /** The letter is durable after the next {@link #flush}. */
  synchronized void park(Event event, DeadLetter.State state, String reason) {
    if (!letters.canPark()) {
      throw new NowhereToPark(event, reason);
    }
    unstored.add(new NewLetter(event, state, reason));
    remember(state, event.position(), event.key(), event.oldKey(), event.relation().tableKey());
    if (unstored.size() >= MAX_UNSTORED) {
      flush();
    }
  }

  /** Notes that these letters may be the target's fault. */
  synchronized void suspectTarget(List<Position> positions) {
    suspected.addAll(positions);
  }

  /** Stores the new letters. Call it before committing any checkpoint that covers their events. */
  synchronized void flush() {
    if (!unstored.isEmpty()) {
      letters.put(unstored);
      unstored.clear();
    }
    if (!suspected.isEmpty()) {
      letters.markSuspect(suspected);
      suspected.clear();
    }
  }

  /** Parks the events that must wait behind a dead letter, and returns the others. */
  List<Event> admit(List<Event> events) {
    return count == 0 ? events : admitEach(events);
  }

  /** Marks the passed-over letters that these events, now written, have overtaken. */
  void written(List<Event> events) {
    if (count > 0) {
      overtake(events);
    }
  }

  private synchronized List<Event> admitEach(List<Event> events) {
    List<Event> admitted = new ArrayList<>(events.size());
    for (Event event : events) {
      long table = event.relation().tableKey();
      if (isHeld(event.key(), event) || isHeld(event.oldKey(), event) || isHeld(table, event)) {
        park(event, DeadLetter.State.WAITING, "An earlier event of its key is a dead letter.");
        continue;
      }
      admitted.add(event);
      if (event.operation() == Operation.TRUNCATE && !event.relation().isMessage()) {
        // Waiting for them would stop the whole table, and the rows that they meant are gone.
        flush();
        letters.overtakeTable(event);
        holds.values().removeIf(h -> h.tableKey() == table && h.since().isBefore(event.position()));
      }
    }
    return admitted;
  }

  private synchronized void overtake(List<Event> events) {
    Set<Position> overtaken = new HashSet<>();
    for (int i = 0; i < events.size() && !passed.isEmpty(); i++) {
      Event event = events.get(i);
      for (long key : new long[] {event.key(), event.oldKey(), event.relation().tableKey()}) {
        TreeSet<Position> behind = passed.get(key);
        while (behind != null && !behind.isEmpty() && behind.first().isBefore(event.position())) {
          overtaken.add(behind.pollFirst());
        }
      }
    }
    if (!overtaken.isEmpty()) {
      flush();
      letters.overtake(overtaken);
    }
  }

  private boolean isHeld(long key, Event event) {
    Hold hold = holds.get(key);
    return hold != null && hold.since().isBefore(event.position());
  }

  private synchronized void remember(
      DeadLetter.State state, Position position, long newKey, long oldKey, long tableKey) {
    count++;
    for (long key : new long[] {newKey, oldKey}) {
      if (state.holdsKey()) {
        holds.merge(
            key, new Hold(position, tableKey), (a, b) -> a.since().isBefore(b.since()) ? a : b);
      } else if (state == DeadLetter.State.PASSED_OVER) {
        passed.computeIfAbsent(key, k -> new TreeSet<>()).add(position);
      }
    }
  }
}
