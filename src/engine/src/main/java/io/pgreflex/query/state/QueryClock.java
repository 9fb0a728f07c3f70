package io.pgreflex.query.state;

import java.util.List;

/**
 * A query's current time: the commit time of its latest change or timer. The clock is saved with
 * the rows, so a replay sees the same times.
 */
public final class QueryClock {
  public static final long NEVER = Long.MAX_VALUE;

  private final RowStore store;
  private long micros;
  private long saved;

  public QueryClock(StateJournal journal) {
    store = journal.newStore("clock");
  }

  /** Microseconds since 1970. */
  public long micros() {
    return micros;
  }

  public void advance(long to) {
    micros = Math.max(micros, to);
  }

  public void save() {
    if (micros != saved) {
      saved = micros;
      store.put(PackedRow.of(RowId.ZERO, List.of(Long.toString(micros))));
    }
  }

  public void restore() {
    store.forEach(row -> micros = Long.parseLong(PackedRow.texts(row).get(0)));
    saved = micros;
  }
}
