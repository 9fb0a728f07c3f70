package io.pgreflex.pipeline;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import java.util.List;
import java.util.Optional;

/**
 * The rows that a query or a kept table holds of one table, for comparing them with the source's.
 */
public interface HeldRows extends HeldKeys {
  /** {@code needs} is the operation that would bring the held row into line with the event. */
  record Difference(Event event, Operation needs) {}

  /** What a table offers whose server can hash its rows as the source's does. */
  interface Ranges {
    /** An expression in SQL over the columns. If two tables' rows differ, their hashes do. */
    String hash();

    /** That of the range's first rows. */
    Checksum checksum(KeyRange range, int limit);

    HeldKeys keysIn(KeyRange range);
  }

  /** Whether a row can be found by the source's key. If not, only the whole can be compared. */
  boolean hasKey();

  /** Those of a chunk's inserts and deletes that would change the rows. */
  List<Difference> differences(List<Event> chunk);

  /** That of all the held rows. */
  Checksum checksum();

  /** What these rows of the source would add to {@link #checksum()}. */
  Checksum checksumOf(List<Tuple> rows);

  default Optional<Ranges> ranges() {
    return Optional.empty();
  }
}
