package io.pgreflex.pipeline.verify;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.TableVerdict;
import io.pgreflex.pipeline.HeldRows.Difference;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Counts what differs in one table. */
public final class Differences {
  private static final int EXAMPLES = 20;
  private static final int EXAMPLE_LENGTH = 200;
  private static final int REMEMBERED = 100_000;

  private final Relation table;
  private final Map<Operation, Long> counts = new EnumMap<>(Operation.class);
  private final List<String> examples = new ArrayList<>();
  // A row that moves, or a target that sorts otherwise, can show one difference twice.
  private final Set<Long> seen = new HashSet<>();
  private List<Event> mending = new ArrayList<>();
  private long rows;

  Differences(Relation table) {
    this.table = table;
  }

  long rows() {
    return rows;
  }

  /** Counts the source's rows. */
  void compared(long more) {
    rows += more;
  }

  void add(List<Difference> differences) {
    for (Difference difference : differences) {
      mending.add(difference.event());
      long key = difference.event().key();
      if (seen.size() < REMEMBERED ? seen.add(key) : !seen.contains(key)) {
        add(difference.needs(), 1, describe(difference));
      }
    }
  }

  /** For rows that have no key to be told by. */
  void add(Checksum expected, Checksum held) {
    long surplus = held.rows() - expected.rows();
    if (!held.equals(expected)) {
      Operation needs =
          surplus == 0 ? Operation.UPDATE : surplus > 0 ? Operation.DELETE : Operation.INSERT;
      add(
          needs,
          Math.max(1, Math.abs(surplus)),
          "The checksums differ. Without a key, the rows cannot be named and there may be more.");
    }
  }

  /** The events that mend what has been found since the last call. */
  List<Event> takeMending() {
    List<Event> events = mending;
    mending = new ArrayList<>();
    return events;
  }

  TableVerdict verdict(@Nullable String problem) {
    return new TableVerdict(
        table.label(),
        rows,
        count(Operation.INSERT),
        count(Operation.DELETE),
        count(Operation.UPDATE),
        examples,
        problem);
  }

  private void add(Operation needs, long count, String example) {
    counts.merge(needs, count, Long::sum);
    if (examples.size() < EXAMPLES) {
      examples.add(example);
    }
  }

  private long count(Operation needs) {
    return counts.getOrDefault(needs, 0L);
  }

  private String describe(Difference difference) {
    Event event = difference.event();
    String key =
        table.isQuery()
            ? "(pgreflex_row)=(%s)".formatted(event.identity())
            : "(%s)=(%s)"
                .formatted(
                    String.join(", ", table.keyNames()),
                    String.join(", ", table.keyOf(requireNonNull(event.row()))));
    String state =
        switch (difference.needs()) {
          case INSERT -> " is missing.";
          case DELETE -> " is extra.";
          default -> " has other values.";
        };
    return StringUtils.abbreviate(key, EXAMPLE_LENGTH).replaceAll("\\p{Cc}", " ") + state;
  }
}
