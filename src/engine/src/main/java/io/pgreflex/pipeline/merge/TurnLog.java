package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Position;
import io.pgreflex.store.SavedTurns;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The turns, in memory and in the store, and their place among a merge's positions. */
final class TurnLog {
  private static final int TURN_BITS = 24;
  // Like PostgreSQL's, these positions leave room for a chunk between any two.
  private static final int ALIGNMENT = 8;
  static final int MAX_TRANSACTIONS = (1 << TURN_BITS) / ALIGNMENT;

  private final SavedTurns store;
  private final TreeMap<Long, SavedTurns.Turn> turns = new TreeMap<>();

  TurnLog(SavedTurns store) {
    this.store = store;
    store.all().forEach(turn -> turns.put(turn.number(), turn));
  }

  static long turnAt(Position position) {
    return position.lsn() >>> TURN_BITS;
  }

  static Position startOf(long turn, long era) {
    return new Position(era, lsn(turn, 0), 0);
  }

  static long lsn(long turn, int transaction) {
    return (turn << TURN_BITS) + (long) ALIGNMENT * transaction;
  }

  synchronized long next() {
    return turns.isEmpty() ? 1 : turns.lastKey() + 1;
  }

  synchronized SavedTurns.@Nullable Turn get(long number) {
    return turns.get(number);
  }

  synchronized SavedTurns.Turn add(int member, Position until) {
    SavedTurns.Turn turn = new SavedTurns.Turn(next(), member, until);
    store.add(turn);
    turns.put(turn.number(), turn);
    return turn;
  }

  /** Where a member stands when this turn begins. */
  synchronized Position reached(int member, long number) {
    return last(member, number).until();
  }

  /** Drops the turns before this one, except each member's last, which says where it goes on. */
  synchronized void dropBefore(long number, int members) {
    List<Long> kept = IntStream.range(0, members).mapToObj(i -> last(i, number).number()).toList();
    store.dropBefore(number, kept);
    turns.headMap(number).keySet().retainAll(kept);
  }

  private SavedTurns.Turn last(int member, long before) {
    return turns.headMap(before, false).descendingMap().values().stream()
        .filter(turn -> turn.member() == member)
        .findFirst()
        .orElseThrow();
  }
}
