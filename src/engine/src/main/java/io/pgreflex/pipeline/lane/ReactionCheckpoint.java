package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records which events a reaction has done, as the furthest mark of each scope. Thread-safe. */
public final class ReactionCheckpoint {
  /** The scope whose ordinal counts the replays of dead letters. */
  static final String REPLAYS = "replays";

  private static final String TABLE = "table ";

  /** The keys that one of {@code of} concurrent sinks takes. */
  record Share(int index, int of) {
    static int indexOf(long key, int of) {
      // The hash's low bits are weak, so they are mixed with the rest.
      return (int) (((key * 0x9E3779B97F4A7C15L) >>> 33) % of);
    }

    String scope() {
      return index + "/" + of;
    }
  }

  private final Map<String, CheckpointMark> marks = new HashMap<>();
  // Marks of an earlier concurrency stay, so that changing it repeats and skips nothing.
  private final Map<Share, Position> shares = new HashMap<>();
  private final Map<Long, Position> tables = new HashMap<>();
  private Position furthest = Position.ORIGIN;

  public static ReactionCheckpoint of(List<CheckpointMark> marks) {
    ReactionCheckpoint checkpoint = new ReactionCheckpoint();
    marks.forEach(checkpoint::advance);
    return checkpoint;
  }

  /** The mark of a table whose rows were copied under a snapshot at this position. */
  static CheckpointMark ofCopy(Relation table, Position snapshot, long micros) {
    return new CheckpointMark(TABLE + table.tableKey(), snapshot, micros);
  }

  static boolean isOfCopy(CheckpointMark mark) {
    return mark.scope().startsWith(TABLE);
  }

  static boolean isOfStream(CheckpointMark mark) {
    return !isOfCopy(mark) && mark.scope().indexOf('/') > 0;
  }

  public synchronized void advance(CheckpointMark mark) {
    String scope = mark.scope();
    marks.merge(scope, mark, (old, next) -> old.position().isBefore(next.position()) ? next : old);
    Position position = get(scope);
    int slash = scope.indexOf('/');
    if (scope.startsWith(TABLE)) {
      tables.put(Long.parseLong(scope.substring(TABLE.length())), position);
    } else if (slash > 0) {
      int of = Integer.parseInt(scope.substring(slash + 1));
      shares.put(new Share(Integer.parseInt(scope.substring(0, slash)), of), position);
    } else {
      return;
    }
    furthest = furthest.max(position);
  }

  synchronized void clear() {
    marks.clear();
    shares.clear();
    tables.clear();
    furthest = Position.ORIGIN;
  }

  public synchronized List<CheckpointMark> marks() {
    return List.copyOf(marks.values());
  }

  /** The latest snapshot that a table was copied from. */
  public synchronized Position furthestCopy() {
    return tables.values().stream().reduce(Position.ORIGIN, Position::max);
  }

  private synchronized Position furthest() {
    return furthest;
  }

  /** No streamed event from here on has been handled. */
  synchronized Position furthestStreamed() {
    return shares.values().stream().reduce(Position.ORIGIN, Position::max);
  }

  synchronized Position get(String scope) {
    CheckpointMark mark = marks.get(scope);
    return mark == null ? Position.ORIGIN : mark.position();
  }

  synchronized Position copiedAt(long tableKey) {
    return tables.getOrDefault(tableKey, Position.ORIGIN);
  }

  synchronized boolean covers(Position position, long key, long tableKey) {
    if (position.isBefore(copiedAt(tableKey))) {
      return true;
    }
    for (Map.Entry<Share, Position> mark : shares.entrySet()) {
      Share share = mark.getKey();
      if (position.isBefore(mark.getValue()) && Share.indexOf(key, share.of()) == share.index()) {
        return true;
      }
    }
    return false;
  }

  boolean covers(Event event) {
    return covers(event.position(), event.key(), event.relation().tableKey());
  }

  /** The events that are still to do. */
  List<Event> pending(List<Event> events) {
    return events.get(0).position().isBefore(furthest())
        ? events.stream().filter(event -> !covers(event)).toList()
        : events;
  }

  /** The given marks that are further than this checkpoint's. */
  List<CheckpointMark> beyond(List<CheckpointMark> others) {
    return others.stream().filter(mark -> get(mark.scope()).isBefore(mark.position())).toList();
  }
}
