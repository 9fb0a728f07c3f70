package io.pgreflex.pipeline.read;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.KeyRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has been read. It is stored as JSON, so the names of its components must not
 * change.
 *
 * @param order see {@link TableReader#order}; null until the first chunk
 * @param held where the next page of held keys starts
 * @param unread the keys that no chunk has covered yet
 * @param position that of the last chunk
 */
public record ReadProgress(
    Phase phase,
    @Nullable String order,
    @Nullable List<String> held,
    KeyRange unread,
    List<Hole> holes,
    Position position,
    long rows) {
  /** For a follower that has none of the rows, or that cannot list them. */
  public static final ReadProgress NEW = at(Phase.ROWS);

  /** For a follower that may hold rows which are gone. */
  public static final ReadProgress COMPARING = at(Phase.CATCHING_UP);

  /** The steps of a read, in their order. */
  public enum Phase {
    /** The changes that the log still has are delivered first. */
    CATCHING_UP,
    /** The keys that the follower holds are looked up, and those that are gone are deleted. */
    DELETES,
    ROWS,
    /** Only holes are left. */
    HOLES
  }

  /**
   * A row that has to be read by its key. An update has moved it to that key without sending its
   * large values, and the follower may not have had them.
   *
   * @param since the position of that update
   */
  public record Hole(List<String> key, Position since) {}

  /** For comparing the rows of one range. */
  public static ReadProgress comparing(KeyRange range) {
    return new ReadProgress(Phase.DELETES, null, null, range, List.of(), Position.ORIGIN, 0);
  }

  private static ReadProgress at(Phase phase) {
    return new ReadProgress(phase, null, null, KeyRange.ALL, List.of(), Position.ORIGIN, 0);
  }
}
