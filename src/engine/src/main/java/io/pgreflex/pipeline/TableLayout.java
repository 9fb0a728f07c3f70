package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a source's catalog says of a table beyond its shape, for those that hold its rows.
 *
 * @param identity changes whenever the numbers start to mean other columns
 * @param numbers one for each column, which it keeps when it is renamed
 * @param initial by number, the value that the existing rows got when a column was added. None is
 *     NULL
 * @param floor from here on, an event has the first columns of the shape, under whatever names
 * @param flaw why its changes cannot all be captured; null if they can
 * @param listed whether the config names it, and not just its schema
 */
public record TableLayout(
    Relation shape,
    String identity,
    List<Integer> numbers,
    Map<Integer, String> initial,
    Position floor,
    @Nullable Fault flaw,
    boolean listed) {

  public @Nullable String initialOf(int column) {
    return initial.get(numbers.get(column));
  }

  public TableLayout of(Relation renamed) {
    return new TableLayout(renamed, identity, numbers, initial, floor, flaw, listed);
  }
}
