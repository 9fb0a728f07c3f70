package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.operator.PartialAggregate;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Compares the rows that a query keeps of a table with rows that were read. It changes nothing. */
public final class KeptRowAudit {
  private static final RowId ANY_ID = new RowId(0, 0);

  private final QueryTable table;
  private final ColumnLayout layout;
  private final RowIdHasher hasher;
  private final long clock;
  private final List<Integer> keyPlaces;

  KeptRowAudit(QueryTable table, Relation shape, RowIdHasher hasher, long clock) {
    this.table = table;
    this.layout = new ColumnLayout(table, shape, hasher);
    this.hasher = hasher;
    this.clock = clock;
    keyPlaces = shape.keyNames().stream().map(table.relation().keyNames()::indexOf).toList();
  }

  /** Whether its rows can be told apart by their keys. */
  public boolean hasKeys() {
    return !table.relation().key().isEmpty() && table.sums() == null;
  }

  /** The keys, in the shape's order, of the rows in a range of {@link StateMap#SLICES}. */
  public List<List<String>> keysIn(int from, int to) {
    List<List<String>> keys = new ArrayList<>();
    table
        .rows()
        .forEachIn(
            from,
            to,
            row -> {
              List<@Nullable String> texts = PackedRow.texts(row);
              keys.add(keyPlaces.stream().map(place -> String.valueOf(texts.get(place))).toList());
            });
    return keys;
  }

  public long rows() {
    return table.rows().rows();
  }

  /**
   * The operation that an insert or a delete would amount to, or null if it would change nothing.
   */
  public @Nullable Operation effectOf(Event event) {
    Tuple row = requireNonNull(event.row());
    RowId id = layout.id(row);
    byte[] kept = table.rows().get(id);
    if (event.operation() == Operation.DELETE) {
      return kept == null ? null : Operation.DELETE;
    } else if (kept == null) {
      return isWanted(row) ? Operation.INSERT : null;
    }
    return Arrays.equals(kept, layout.pack(id, row, kept, layout.changeTime(kept)))
        ? null
        : Operation.UPDATE;
  }

  /** Of the rows that it must keep. */
  public Checksum checksum() {
    PartialAggregate sums = table.sums();
    if (sums != null) {
      return sums.checksum();
    }
    Checksum[] total = {Checksum.EMPTY};
    table.rows().forEach(kept -> total[0] = total[0].plus(checksumOf(PackedRow.texts(kept))));
    return total[0];
  }

  /** What a row of the table would add to {@link #checksum()}. */
  public Checksum checksumOf(Tuple row) {
    byte[] packed = layout.pack(layout.id(row), row, null, 0);
    PartialAggregate sums = table.sums();
    return sums != null ? sums.checksumOf(packed) : checksumOf(PackedRow.texts(packed));
  }

  private Checksum checksumOf(List<@Nullable String> texts) {
    if (!isWanted(texts)) {
      return Checksum.EMPTY;
    }
    changedAt(texts, 0);
    hasher.start();
    texts.forEach(hasher::add);
    return new Checksum(1, hasher.id().low());
  }

  private boolean isWanted(Tuple row) {
    return isWanted(PackedRow.texts(layout.pack(layout.id(row), row, null, 0)));
  }

  /** When a row last changed is not known, so a condition on that must hold at both extremes. */
  private boolean isWanted(List<@Nullable String> texts) {
    return LongStream.of(0, clock)
        .allMatch(micros -> table.wants(PackedRow.of(ANY_ID, changedAt(texts, micros))));
  }

  private List<@Nullable String> changedAt(List<@Nullable String> texts, long micros) {
    int changed = table.columns().indexOf(QueryTable.CHANGED);
    if (changed >= 0) {
      texts.set(changed, Long.toString(micros));
    }
    return texts;
  }
}
