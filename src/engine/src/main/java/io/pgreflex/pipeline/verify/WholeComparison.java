package io.pgreflex.pipeline.verify;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.read.ReadPurpose;
import java.util.ArrayList;
import java.util.List;

/** Compares a table that has no order by one checksum, for which all of its rows are read. */
final class WholeComparison extends ChunkComparison {
  private Checksum expected = Checksum.EMPTY;

  WholeComparison(RunContext run, Relation table, HeldRows held) {
    super(run, table, held, ReadPurpose.REPLACEMENT);
  }

  @Override
  public boolean isDone() {
    return read.isDone();
  }

  @Override
  void fetch() {
    chunks.fetch(read, 0, held, false);
  }

  /** The rows follow a TRUNCATE, and are followed by the changes that their snapshot lacks. */
  @Override
  void takePart(List<Event> events) {
    List<Tuple> added = new ArrayList<>();
    List<Tuple> removed = new ArrayList<>();
    for (Event event : events) {
      Tuple before = event.before();
      Tuple after = event.after();
      if (event.operation() == Operation.TRUNCATE) {
        expected = Checksum.EMPTY;
        added.clear();
        removed.clear();
      } else if (event.operation() != Operation.INSERT && !table.wholeOldRow()) {
        throw Fault.outage(
            "It changed meanwhile, and its key has no index by which it can be read in ranges.");
      }
      if (before != null) {
        removed.add(before);
      }
      if (after != null) {
        added.add(before == null ? after : after.completedFrom(before));
      }
    }
    expected = expected.plus(checksumOf(added)).minus(checksumOf(removed));
  }

  @Override
  void take(List<Event> events, Differences found) {
    takePart(events);
    found.compared(expected.rows());
    found.add(expected, held.checksum());
  }

  private Checksum checksumOf(List<Tuple> rows) {
    return rows.isEmpty() ? Checksum.EMPTY : held.checksumOf(rows);
  }
}
