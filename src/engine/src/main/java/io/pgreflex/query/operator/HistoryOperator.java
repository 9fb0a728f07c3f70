package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds a slot with the value of a {@link HistoryFunction}. It sees only the net change of a
 * transaction, and has state of its own to save.
 */
public final class HistoryOperator extends Operator {
  private final HistoryFunction history;
  private final RowStore states;
  private final QueryClock clock;
  private final RowFailures failures;
  private final StateMap<HistoryEntry> entries;
  private final StateMap<Boolean> touched;
  // Pairs of a time and an id.
  private final SortedMultiset timers;
  private long nextDue = QueryClock.NEVER;

  public HistoryOperator(
      Operator input,
      HistoryFunction history,
      RowStore states,
      QueryClock clock,
      RowFailures failures,
      ValueStorage values) {
    this.history = history;
    this.states = states;
    this.clock = clock;
    this.failures = failures;
    StateStorage storage = values.storage();
    entries = storage.newMap(HistoryEntry.codec(values.codec()));
    touched = storage.newMap(StateCodec.NO_VALUE);
    timers = new SortedMultiset(values);
    storage.keep(
        out -> timers.write(out.writeLong(nextDue)),
        in -> {
          nextDue = in.readLong();
          timers.read(in);
        });
    states.setFollower((state, sign) -> touched.put(PackedRow.id(state), true));
    input.sendTo(this::accept);
  }

  public long nextDue() {
    return nextDue;
  }

  /** A row that arrives later goes on with the state that it had in the earlier operator. */
  public void inheritFrom(HistoryOperator earlier) {
    earlier.states.forEach(states::put);
  }

  /** Drops the inherited states of the rows that have not arrived. Call it between transactions. */
  public void dropUnclaimed() {
    states.forEach(
        state -> {
          if (entries.get(PackedRow.id(state)) == null) {
            touched.put(PackedRow.id(state), true);
          }
        });
    touched.forEach((id, any) -> states.remove(id));
    touched.clear();
  }

  @Override
  public void flush() {
    while (nextDue <= clock.micros()
        && timers.first() instanceof Object[] timer
        && (Long) timer[0] <= clock.micros()) {
      update((RowId) timer[1]);
      touched.remove((RowId) timer[1]);
    }
    if (!touched.isUnused()) {
      touched.forEach((id, any) -> update(id));
      touched.clear();
    }
    nextDue = timers.first() instanceof Object[] timer ? (Long) timer[0] : QueryClock.NEVER;
  }

  @Override
  public void replay(RowReceiver receiver) {
    entries.forEach(
        (id, entry) -> {
          if (entry.evaluated != null && entry.error == null) {
            receiver.accept(entry.evaluated.with(entry.value), 1);
          }
        });
  }

  private void accept(OperatorRow row, int sign) {
    HistoryEntry entry = requireNonNullElseGet(entries.get(row.id()), HistoryEntry::new);
    entry.current = sign > 0 ? row : null;
    if (entry.current == null && entry.evaluated == null) {
      touched.remove(row.id());
      entries.remove(row.id());
    } else {
      entries.put(row.id(), entry);
      touched.put(row.id(), true);
    }
  }

  private void update(RowId id) {
    HistoryEntry entry = entries.get(id);
    if (entry == null) {
      return;
    }
    OperatorRow row = entry.current;
    // A row that is being loaded has its saved state already, so it has not changed.
    boolean changed =
        row != null
            && entry.evaluated != null
            && !states.isFollowing()
            && !row.hasSameSlots(entry.evaluated);
    send(entry, -1);
    setDue(id, entry, QueryClock.NEVER);
    entry.evaluated = row;
    if (row == null) {
      save(id, List.of());
      entries.remove(id);
    } else {
      evaluate(entry, row, changed);
      entries.put(id, entry);
      send(entry, 1);
    }
  }

  private void evaluate(HistoryEntry entry, OperatorRow row, boolean changed) {
    byte[] saved = states.get(row.id());
    List<@Nullable String> state = saved == null ? List.of() : PackedRow.texts(saved);
    HistoryFunction.Evaluation evaluation;
    try {
      evaluation = history.evaluate(row.slots(), state, clock.micros(), changed);
      entry.error = null;
    } catch (RuntimeException e) {
      entry.error = RowError.of(e).reason();
      evaluation = new HistoryFunction.Evaluation(null, List.of(), QueryClock.NEVER);
    }
    entry.value = evaluation.value();
    setDue(row.id(), entry, evaluation.due());
    if (!evaluation.state().equals(state)) {
      save(row.id(), evaluation.state());
    }
  }

  private void save(RowId id, List<@Nullable String> state) {
    if (states.isFollowing()) {
      return;
    }
    if (state.isEmpty()) {
      states.remove(id);
    } else {
      states.put(PackedRow.of(id, state));
    }
  }

  private void setDue(RowId id, HistoryEntry entry, long due) {
    if (entry.due != QueryClock.NEVER) {
      timers.add(new Object[] {entry.due, id}, -1);
    }
    entry.due = due;
    if (due != QueryClock.NEVER) {
      timers.add(new Object[] {due, id}, 1);
    }
  }

  private void send(HistoryEntry entry, int sign) {
    if (entry.evaluated != null && entry.error != null) {
      failures.report(entry.evaluated, sign, new RowError(entry.error));
    } else if (entry.evaluated != null) {
      next().accept(entry.evaluated.with(entry.value), sign);
    }
  }
}
