package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one side of a join, by a hash of their join key, whose low half is 0.
 *
 * <p>An entry is an {@link OperatorRow} or, for rows straight from a scan, just the array that the
 * table holds anyway. A key's bucket is one entry, a short array of them with gaps, or a map of
 * them by id.
 */
final class JoinIndex {
  private static final int FEWEST = 4;
  private static final int MOST = 32;

  private final @Nullable ScanOperator scan;
  private final QueryMemory memory;
  private final IdMap<Object> buckets;

  JoinIndex(Operator input, QueryMemory memory) {
    scan = input instanceof ScanOperator direct ? direct : null;
    this.memory = memory;
    buckets = new IdMap<>(memory, bucket -> 0);
  }

  void add(RowId key, OperatorRow row) {
    Object entry = scan == null ? row : requireNonNull(row.slots()[0]);
    memory.add(scan == null ? row.footprint() : 0);
    Object bucket = buckets.get(key);
    if (bucket == null) {
      buckets.put(key, entry);
    } else if (bucket instanceof IdMap) {
      many(bucket).put(row.id(), entry);
    } else if (!(bucket instanceof Object[] few && fillGap(few, entry))) {
      buckets.put(key, grown(bucket, entry));
    }
  }

  void remove(RowId key, OperatorRow row) {
    memory.add(scan == null ? -row.footprint() : 0);
    Object bucket = buckets.get(key);
    if (bucket instanceof IdMap) {
      IdMap<Object> many = many(bucket);
      many.remove(row.id());
      if (many.size() == 0) {
        many.release();
        buckets.remove(key);
      }
    } else if (!(bucket instanceof Object[] few)) {
      buckets.remove(key);
    } else if (!anyLeftWithout(few, row)) {
      memory.add(-bytes(few));
      buckets.remove(key);
    }
  }

  /** Tests the rows of a key until one passes. */
  boolean anyMatch(RowId key, Predicate<OperatorRow> test) {
    return visit(buckets.get(key), test, false);
  }

  /** Tests every row of a key, and says whether any passed. */
  boolean forEach(RowId key, Predicate<OperatorRow> test) {
    return visit(buckets.get(key), test, true);
  }

  private boolean visit(@Nullable Object bucket, Predicate<OperatorRow> test, boolean all) {
    @Nullable Object[] entries;
    if (bucket instanceof IdMap<?> many) {
      entries = many.valuesWithGaps();
    } else if (bucket instanceof Object[] few) {
      entries = few;
    } else {
      return bucket != null && test.test(row(bucket));
    }
    boolean any = false;
    for (int i = 0; i < entries.length && (all || !any); i++) {
      Object entry = entries[i];
      any |= entry != null && test.test(row(entry));
    }
    return any;
  }

  private static boolean fillGap(@Nullable Object[] few, Object entry) {
    for (int i = 0; i < few.length; i++) {
      if (few[i] == null) {
        few[i] = entry;
        return true;
      }
    }
    return false;
  }

  // A scan removes the same array instance that it added, so identity is enough to find it.
  private boolean anyLeftWithout(@Nullable Object[] few, OperatorRow row) {
    boolean anyLeft = false;
    for (int i = 0; i < few.length; i++) {
      if (scan != null
          ? few[i] == row.slots()[0]
          : (few[i] instanceof OperatorRow held && held.id().equals(row.id()))) {
        few[i] = null;
      }
      anyLeft |= few[i] != null;
    }
    return anyLeft;
  }

  private Object grown(Object bucket, Object entry) {
    Object[] full = bucket instanceof Object[] few ? few : new Object[] {bucket};
    memory.add(full.length == 1 ? 0 : -bytes(full));
    if (full.length < MOST) {
      Object[] larger = Arrays.copyOf(full, Math.max(FEWEST, 2 * full.length));
      larger[full.length] = entry;
      memory.add(bytes(larger));
      return larger;
    }
    IdMap<Object> many = new IdMap<>(memory, each -> row(each).id().low());
    Stream.concat(Stream.of(full), Stream.of(entry))
        .forEach(each -> many.put(row(each).id(), each));
    return many;
  }

  private OperatorRow row(Object entry) {
    return scan == null ? (OperatorRow) entry : scan.rowOf((byte[]) entry);
  }

  private static long bytes(Object[] few) {
    return 16 + 4L * few.length;
  }

  @SuppressWarnings("unchecked")
  private static IdMap<Object> many(Object bucket) {
    return (IdMap<Object>) bucket;
  }
}
