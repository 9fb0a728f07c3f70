package io.pgreflex.reaction.kafka;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import java.util.HashSet;
import java.util.Set;

/**
 * The events of a topic between two barriers, which need no order but that of their partitions. So
 * an update of a million keys costs two barriers for each batch, and not for each row.
 */
final class UnorderedRun {
  private final int start;
  private final boolean truncates;
  private final Set<Long> touched = new HashSet<>();
  private final Set<Long> vacated = new HashSet<>();

  UnorderedRun(int start, Event first) {
    this.start = start;
    this.truncates = first.operation() == Operation.TRUNCATE;
    add(first);
  }

  /** Whether the event concerns a key other than that of its own record. */
  static boolean spansKeys(Event event) {
    // The rows of a table without a key all go to one partition.
    return event.operation() == Operation.TRUNCATE
        || (event.operation() == Operation.UPDATE
            && event.before() != null
            && !event.relation().key().isEmpty()
            && event.oldKey() != event.key());
  }

  /** The index of its first event in the batch. */
  int start() {
    return start;
  }

  /** Adds the event, unless a barrier must come first. */
  boolean admits(Event event) {
    if (truncates
        || event.operation() == Operation.TRUNCATE
        || vacated.contains(event.key())
        || (spansKeys(event) && touched.contains(event.oldKey()))) {
      return false;
    }
    add(event);
    return true;
  }

  private void add(Event event) {
    touched.add(event.key());
    if (spansKeys(event)) {
      touched.add(event.oldKey());
      vacated.add(event.oldKey());
    }
  }
}
