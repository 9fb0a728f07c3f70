package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.RowStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds a slot with the value of a {@link HistoryFunction}. It sees only the net change of a
 * transaction, and is the one operator with state of its own to save.
 */
public final class HistoryOperator extends Operator {
  private static final int ENTRY_BYTES = 120;

  private final HistoryFunction history;
  private final RowStore states;
  private final QueryClock clock;
  private final RowFailures failures;
  private final QueryMemory memory;
  private final IdMap<Entry> entries;
  private final IdMap<Entry> touched;
  private final TreeSet<Entry> timers =
      new TreeSet<>(Comparator.<Entry>comparingLong(e -> e.due).thenComparing(e -> e.id));

  private static final class Entry {
    final RowId id;
    @Nullable OperatorRow current;
    // The fields below are as of the last flush.
    @Nullable OperatorRow evaluated;
    @Nullable Object value;
    @Nullable RowError error;
    long due = QueryClock.NEVER;

    Entry(RowId id) {
      this.id = id;
    }
  }

  public HistoryOperator(
      Operator input,
      HistoryFunction history,
      RowStore states,
      QueryClock clock,
      RowFailures failures,
      QueryMemory memory) {
    this.history = history;
    this.states = states;
    this.clock = clock;
    this.failures = failures;
    this.memory = memory;
    entries = new IdMap<>(memory, entry -> entry.id.low());
    touched = new IdMap<>(memory, entry -> entry.id.low());
    input.sendTo(this::accept);
  }

  public long nextDue() {
    return timers.isEmpty() ? QueryClock.NEVER : timers.first().due;
  }

  /** A row that arrives later goes on with the state that it had in the earlier operator. */
  public void inheritFrom(HistoryOperator earlier) {
    earlier.states.forEach(states::put);
  }

  /** Drops the inherited states of the rows that have not arrived. */
  public void dropUnclaimed() {
    List<RowId> ids = new ArrayList<>();
    states.forEach(state -> ids.add(PackedRow.id(state)));
    ids.stream().filter(id -> entries.get(id) == null).forEach(states::remove);
  }

  @Override
  public void flush() {
    while (nextDue() <= clock.micros()) {
      Entry entry = requireNonNull(timers.pollFirst());
      touched.put(entry.id, entry);
    }
    for (Entry entry : touched.drain()) {
      OperatorRow row = entry.current;
      // A row that is new here but has saved state is being restored, and has not changed.
      boolean changed =
          row != null && entry.evaluated != null && !row.hasSameSlots(entry.evaluated);
      send(entry, -1);
      timers.remove(entry);
      entry.evaluated = row;
      if (row == null) {
        states.remove(entry.id);
        drop(entry);
      } else {
        evaluate(entry, row, changed);
        send(entry, 1);
      }
    }
  }

  @Override
  public void replay(RowReceiver receiver) {
    entries.forEach(
        entry -> {
          if (entry.evaluated != null && entry.error == null) {
            receiver.accept(entry.evaluated.with(entry.value), 1);
          }
        });
  }

  private void accept(OperatorRow row, int sign) {
    Entry entry = entries.get(row.id());
    if (entry == null) {
      entry = new Entry(row.id());
      entries.put(row.id(), entry);
      memory.add(ENTRY_BYTES);
    }
    memory.add(sign * row.footprint());
    entry.current = sign > 0 ? row : null;
    if (entry.current == null && entry.evaluated == null) {
      touched.remove(entry.id);
      drop(entry);
    } else {
      touched.put(entry.id, entry);
    }
  }

  private void evaluate(Entry entry, OperatorRow row, boolean changed) {
    byte[] saved = states.get(entry.id);
    List<@Nullable String> state = saved == null ? List.of() : PackedRow.texts(saved);
    HistoryFunction.Evaluation evaluation;
    try {
      evaluation = history.evaluate(row.slots(), state, clock.micros(), changed);
      entry.error = null;
    } catch (RuntimeException e) {
      entry.error = RowError.of(e);
      evaluation = new HistoryFunction.Evaluation(null, List.of(), QueryClock.NEVER);
    }
    entry.value = evaluation.value();
    entry.due = evaluation.due();
    if (entry.due != QueryClock.NEVER) {
      timers.add(entry);
    }
    if (evaluation.state().isEmpty()) {
      states.remove(entry.id);
    } else if (!evaluation.state().equals(state)) {
      states.put(PackedRow.of(entry.id, evaluation.state()));
    }
  }

  private void send(Entry entry, int sign) {
    if (entry.evaluated != null && entry.error != null) {
      failures.report(entry.evaluated, sign, entry.error);
    } else if (entry.evaluated != null) {
      memory.add(sign * HeapSize.of(entry.value));
      next().accept(entry.evaluated.with(entry.value), sign);
    }
  }

  private void drop(Entry entry) {
    entries.remove(entry.id);
    memory.add(-ENTRY_BYTES);
  }
}
