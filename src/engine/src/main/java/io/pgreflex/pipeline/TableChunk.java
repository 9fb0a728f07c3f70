package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a table, as one snapshot saw them.
 *
 * @param table the shape that the rows have
 * @param order see {@link TableReader#order}
 * @param position every transaction of the snapshot has committed before it
 * @param rest what is left of the range that was asked for; null if nothing
 * @param more whether further rows of the same snapshot follow
 */
public record TableChunk(
    Relation table,
    String order,
    TransactionSnapshot snapshot,
    Position position,
    List<Tuple> rows,
    @Nullable KeyRange rest,
    boolean more) {
  /** The rest of a read by keys whose rows may not all have fitted. */
  public static final KeyRange CUT_SHORT = KeyRange.ALL;

  /** The same rows, to be placed later in the stream. */
  public TableChunk at(Position later) {
    return new TableChunk(table, order, snapshot, later, rows, rest, more);
  }

  public boolean isCutShort() {
    return rest != null;
  }
}
