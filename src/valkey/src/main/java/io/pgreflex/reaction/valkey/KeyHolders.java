package io.pgreflex.reaction.valkey;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Hash;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which row has last taken each key in the current transaction. A row can take a key before
 * another gives it up, as when two swap theirs, and the entry must then stay.
 */
final class KeyHolders {
  // Past this the oldest are forgotten. Their entries may be deleted, but are never left stale.
  private static final int LIMIT = 100_000;

  private final Map<Long, Long> rowsByKey = new LinkedHashMap<>();
  private @Nullable Commit commit;
  private @Nullable Relation shape;

  /** Whether the event's old row has lost this key to another row. */
  boolean isTakenOver(String key, Event event) {
    Long holder = holders(event).get(Hash.of(key));
    Tuple old = event.before();
    return holder != null && old != null && old.isAllSent() && holder != hash(old);
  }

  /** Records that the event's new row has this key. */
  void take(String key, Event event) {
    Map<Long, Long> holders = holders(event);
    Tuple row = event.after();
    // Without whole old rows the key is always unique, so it is given up before it is taken.
    if (row == null || !event.relation().wholeOldRow() || !row.isAllSent()) {
      holders.remove(Hash.of(key));
      return;
    }
    holders.put(Hash.of(key), hash(row));
    if (holders.size() > LIMIT) {
      holders.remove(holders.keySet().iterator().next());
    }
  }

  void clear() {
    rowsByKey.clear();
  }

  private Map<Long, Long> holders(Event event) {
    if (!event.commit().equals(commit) || !event.relation().equals(shape)) {
      commit = event.commit();
      shape = event.relation();
      clear();
    }
    return rowsByKey;
  }

  private static long hash(Tuple row) {
    return Hash.of(1, row.bytes(), 0, row.bytes().length);
  }
}
