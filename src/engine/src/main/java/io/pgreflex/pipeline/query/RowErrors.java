package io.pgreflex.pipeline.query;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.EntryDeadLetters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the rows that a query could not evaluate as dead letters of that query. */
final class RowErrors {
  // A mistake in the query fails every row alike, and the rows themselves are safe in their tables.
  private static final int MAX_PER_RUN = 10_000;

  private final EntryDeadLetters letters;
  private final EntryStatus status;
  private final Map<String, List<Event>> byReason = new LinkedHashMap<>();
  private long count;

  RowErrors(EntryDeadLetters letters, EntryStatus status) {
    this.letters = letters;
    this.status = status;
  }

  void add(Event row, String reason) {
    if (++count <= MAX_PER_RUN) {
      byReason.computeIfAbsent(reason, key -> new ArrayList<>()).add(row);
    } else if (count % MAX_PER_RUN == 1) {
      status.error(count + " rows have failed, too many to keep more. The last: " + reason);
    }
  }

  void flush() {
    if (byReason.isEmpty()) {
      return;
    }
    byReason.forEach(
        (reason, rows) -> {
          letters.put(rows, DeadLetter.State.PASSED_OVER, reason);
          status.error(
              "%d of its rows are left out of the result and kept as dead letters: %s"
                  .formatted(rows.size(), reason));
        });
    byReason.clear();
  }
}
