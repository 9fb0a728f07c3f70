package io.pgreflex.source.postgres.read;

import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the first rows of a range of keys, up to a number of rows and of bytes. */
final class RangeScan {
  private final ReadTransaction transaction;
  private final TableSelect select;
  private final TableReader.Request request;
  private final ChunkRows found;
  private final int limit;
  private int wanted;

  /** {@code limit} counts only the rows that are wanted. */
  RangeScan(
      ReadTransaction transaction,
      TableSelect select,
      TableReader.Request request,
      ChunkRows found,
      int limit) {
    this.limit = limit;
    this.transaction = transaction;
    this.select = select;
    this.request = request;
    this.found = found;
  }

  /** Returns what is left of the range, or null if nothing is. */
  @Nullable KeyRange run(KeyRange range) {
    IndexOrder order = select.order();
    List<Tuple> rows = found.list;
    for (String keys : order.above(range.after())) {
      if (!isFull()) {
        transaction.rows(
            select.range(keys, request.where(), found.room()), order.transcoder(), this::add);
      }
    }
    if (rows.isEmpty() || (range.last() == null && !isFull())) {
      return null;
    }
    List<String> reached = keyOf(rows.get(rows.size() - 1));
    List<String> last = range.last();
    if (last == null) {
      // Later rows come as changes. Without an end, a slow follower would never catch up with them.
      List<Tuple> greatest = new ArrayList<>();
      transaction.rows(select.greatestKey(), order.transcoder(), greatest::add);
      last = keyOf(greatest.get(0));
    } else if (order.inRange(transaction, range, List.of(reached)).isEmpty()) {
      Set<List<String>> within =
          order.inRange(transaction, range, rows.stream().map(this::keyOf).toList());
      rows.removeIf(row -> !within.contains(keyOf(row)));
      return null;
    }
    return isFull() && !reached.equals(last) ? new KeyRange(reached, last) : null;
  }

  /** What {@link #run} will leave, unless the rows turn out to be too large. */
  Optional<KeyRange> foreseeRest(KeyRange range) {
    List<Tuple> reached = new ArrayList<>();
    if (range.last() != null && !select.isFiltered(request.where())) {
      transaction.rows(
          select.nthKey(range.after(), found.room()), select.order().transcoder(), reached::add);
    }
    return reached.stream().map(row -> new KeyRange(keyOf(row), range.last())).findAny();
  }

  /** The rows that meet the table's filter and the request's condition. */
  List<Tuple> wantedRows() {
    int columns = select.shape().columns().size();
    return select.isFiltered(request.where())
        ? found.list.stream().filter(this::isWanted).map(row -> row.first(columns)).toList()
        : found.list;
  }

  private void add(Tuple row) {
    if (!isFull()) {
      found.add(row);
      wanted += isWanted(row) ? 1 : 0;
    }
  }

  private boolean isFull() {
    return found.isFull() || wanted == limit;
  }

  private boolean isWanted(Tuple row) {
    return !select.isFiltered(request.where()) || "t".equals(row.text(row.size() - 1));
  }

  private List<String> keyOf(Tuple row) {
    return select.shape().keyOf(row);
  }
}
