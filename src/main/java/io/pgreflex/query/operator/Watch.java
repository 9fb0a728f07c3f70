package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.Footprint;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.Clock;
import io.pgreflex.query.state.Id;
import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.Memory;
import io.pgreflex.query.state.Packed;
import io.pgreflex.query.state.Store;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds a slot with the value of a {@link History}. It sees only the net change of a transaction,
 * and is the one operator with state of its own to save.
 */
public final class Watch extends Operator {
  private static final int ENTRY_BYTES = 120;

  private final History history;
  private final Store memos;
  private final Clock clock;
  private final Failures failures;
  private final Memory memory;
  private final IdMap<Entry> entries;
  private final IdMap<Entry> touched;
  private final TreeSet<Entry> timers =
      new TreeSet<>(Comparator.<Entry>comparingLong(e -> e.due).thenComparing(e -> e.id));

  private @Nullable Store inherited;

  private static final class Entry {
    final Id id;
    @Nullable Row current;
    // The rest is as of the last flush.
    @Nullable Row judged;
    @Nullable Object value;
    @Nullable RowError error;
    long due = Clock.NEVER;

    Entry(Id id) {
      this.id = id;
    }
  }

  public Watch(
      Operator input, History history, Store memos, Clock clock, Failures failures, Memory memory) {
    this.history = history;
    this.memos = memos;
    this.clock = clock;
    this.failures = failures;
    this.memory = memory;
    entries = new IdMap<>(memory, entry -> entry.id.low());
    touched = new IdMap<>(memory, entry -> entry.id.low());
    input.sendTo(this::accept);
  }

  public long nextDue() {
    return timers.isEmpty() ? Clock.NEVER : timers.first().due;
  }

  /** Until the end of this transaction, a new row takes up the memo that it has there. */
  public void inheritFrom(Watch earlier) {
    inherited = earlier.memos;
  }

  @Override
  public void flush() {
    while (nextDue() <= clock.micros()) {
      Entry entry = requireNonNull(timers.pollFirst());
      touched.put(entry.id, entry);
    }
    for (Entry entry : touched.drain()) {
      Row row = entry.current;
      // A row that is new here but has a memo is being restored.
      boolean changed = row != null && entry.judged != null && !row.hasSameSlots(entry.judged);
      send(entry, -1);
      timers.remove(entry);
      entry.judged = row;
      if (row == null) {
        memos.remove(entry.id);
        drop(entry);
      } else {
        judge(entry, row, changed);
        send(entry, 1);
      }
    }
    inherited = null;
  }

  @Override
  public void replay(Receiver receiver) {
    entries.forEach(
        entry -> {
          if (entry.judged != null && entry.error == null) {
            receiver.accept(entry.judged.with(entry.value), 1);
          }
        });
  }

  private void accept(Row row, int sign) {
    Entry entry = entries.get(row.id());
    if (entry == null) {
      entry = new Entry(row.id());
      entries.put(row.id(), entry);
      memory.add(ENTRY_BYTES);
    }
    memory.add(sign * row.footprint());
    entry.current = sign > 0 ? row : null;
    if (entry.current == null && entry.judged == null) {
      touched.remove(entry.id);
      drop(entry);
    } else {
      touched.put(entry.id, entry);
    }
  }

  private void judge(Entry entry, Row row, boolean changed) {
    byte[] saved = (inherited != null ? inherited : memos).get(entry.id);
    List<@Nullable String> memo = saved == null ? List.of() : Packed.texts(saved);
    History.Verdict verdict;
    try {
      verdict = history.judge(row.slots(), memo, clock.micros(), changed);
      entry.error = null;
    } catch (RuntimeException e) {
      entry.error = RowError.of(e);
      verdict = new History.Verdict(null, List.of(), Clock.NEVER);
    }
    entry.value = verdict.value();
    entry.due = verdict.due();
    if (entry.due != Clock.NEVER) {
      timers.add(entry);
    }
    if (verdict.memo().isEmpty()) {
      memos.remove(entry.id);
    } else if (inherited != null || !verdict.memo().equals(memo)) {
      memos.put(Packed.of(entry.id, verdict.memo()));
    }
  }

  private void send(Entry entry, int sign) {
    if (entry.judged != null && entry.error != null) {
      failures.report(entry.judged, sign, entry.error);
    } else if (entry.judged != null) {
      memory.add(sign * Footprint.of(entry.value));
      next().accept(entry.judged.with(entry.value), sign);
    }
  }

  private void drop(Entry entry) {
    entries.remove(entry.id);
    memory.add(-ENTRY_BYTES);
  }
}
