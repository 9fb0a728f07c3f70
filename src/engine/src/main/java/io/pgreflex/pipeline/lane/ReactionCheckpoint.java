package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Records which events a reaction has done, as the furthest mark of each scope. Thread-safe. */
public final class ReactionCheckpoint {
  /** The scope whose ordinal counts the replays of dead letters. */
  static final String REPLAYS = "replays";

  /**
   * Says that the other marks were committed in the target; see {@link
   * Reaction#mayChangeGuarantee}.
   */
  static final CheckpointMark IN_TARGET = new CheckpointMark("in target", Position.ORIGIN.next());

  // Release 0.1.0 copied a table as one, and noted the position of that copy in such a scope.
  private static final String TABLE = "table ";
  // Chunks are not in the order of the stream's events, so they have marks of their own.
  private static final String CHUNKS = "chunks ";

  /** The keys that one of {@code of} concurrent sinks takes. */
  record Share(int index, int of, boolean ofChunks) {
    static final Share ALL = new Share(0, 1);

    Share(int index, int of) {
      this(index, of, false);
    }

    static int indexOf(long key, int of) {
      // The hash's low bits are weak, so they are mixed with the rest.
      return (int) (((key * 0x9E3779B97F4A7C15L) >>> 33) % of);
    }

    String scope() {
      return (ofChunks ? CHUNKS : "") + index + "/" + of;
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

  static boolean isOfStream(CheckpointMark mark) {
    return !mark.scope().startsWith(CHUNKS) && mark.scope().indexOf('/') > 0;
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
      boolean ofChunks = scope.startsWith(CHUNKS);
      int index = Integer.parseInt(scope.substring(ofChunks ? CHUNKS.length() : 0, slash));
      shares.put(new Share(index, of, ofChunks), position);
    } else {
      return;
    }
    furthest = furthest.max(position);
  }

  /** Returns whether it had that mark. */
  synchronized boolean leaveTarget() {
    return marks.remove(IN_TARGET.scope()) != null;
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

  private synchronized Position furthest() {
    return furthest;
  }

  /** No streamed event from here on has been handled. */
  synchronized Position furthestStreamed() {
    return marks.values().stream()
        .filter(ReactionCheckpoint::isOfStream)
        .map(CheckpointMark::position)
        .reduce(Position.ORIGIN, Position::max);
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
      if (share.ofChunks() == Event.isInChunk(position)
          && position.isBefore(mark.getValue())
          && Share.indexOf(key, share.of()) == share.index()) {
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
    return !events.isEmpty() && events.get(0).position().isBefore(furthest())
        ? events.stream().filter(event -> !covers(event)).toList()
        : events;
  }

  /** The given marks that are further than this checkpoint's. */
  List<CheckpointMark> beyond(List<CheckpointMark> others) {
    return others.stream().filter(mark -> get(mark.scope()).isBefore(mark.position())).toList();
  }
}
