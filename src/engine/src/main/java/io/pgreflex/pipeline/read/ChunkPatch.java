package io.pgreflex.pipeline.read;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.TableChunk;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings a chunk's rows up to its place in the stream, by applying the changes before that place
 * which its snapshot did not see.
 */
final class ChunkPatch {
  private final Map<List<String>, Tuple> rows = new LinkedHashMap<>();
  private final Set<List<String>> changed = new HashSet<>();
  // The changed rows that the chunk did not have under any key.
  private final Set<List<String>> foreign = new HashSet<>();

  ChunkPatch(TableChunk chunk, List<Event> unseen) {
    chunk.rows().forEach(row -> rows.put(chunk.table().keyOf(row), row));
    unseen.forEach(this::apply);
  }

  /** By key. A foreign row may lack its large values. */
  Map<List<String>, Tuple> rows() {
    return rows;
  }

  /** The keys of the rows that the changes have written. */
  Set<List<String>> changed() {
    return changed;
  }

  boolean isForeign(List<String> key) {
    return foreign.contains(key);
  }

  private void apply(Event event) {
    if (event.operation() == Operation.TRUNCATE) {
      rows.clear();
      changed.clear();
      foreign.clear();
      return;
    }
    List<String> oldKey = ChangeFilter.oldKey(event);
    Tuple row = event.after();
    // A row that keeps its key keeps its place in the chunk's order.
    boolean stays = row != null && ChangeFilter.newKey(event).equals(oldKey);
    Tuple old = stays ? rows.get(oldKey) : rows.remove(oldKey);
    boolean isForeign = foreign.remove(oldKey) || old == null;
    changed.remove(oldKey);
    if (row != null) {
      List<String> key = ChangeFilter.newKey(event);
      rows.put(key, old == null ? row : row.completedFrom(old));
      changed.add(key);
      if (isForeign) {
        foreign.add(key);
      }
    }
  }
}
