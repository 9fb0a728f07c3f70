package io.pgreflex.pipeline.query;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.read.ChunkedRead;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.pipeline.read.ReadPurpose;
import io.pgreflex.pipeline.read.ReadReport;
import io.pgreflex.pipeline.read.TableRead;
import io.pgreflex.query.Query;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The reading of a query's tables, one after another, on the source's thread. */
public final class QueryRead {
  // The source's other entries wait while the query takes a chunk.
  private static final int CHUNK_ROWS = 2000;

  private final RunContext run;
  private final Query query;
  private final ChunkedRead chunks;
  private final ReadReport report;
  private final List<TableRead> reads = new ArrayList<>();
  private @Nullable Deque<Event> admitted;

  /** Throws a CONFIG fault if the source no longer has one of the tables. */
  QueryRead(RunContext run, Query query, SavedReads saved, EntryStatus status) {
    this.run = run;
    this.query = query;
    chunks = new ChunkedRead(run, false);
    report = new ReadReport(status, run.clock());
    for (SavedReads.Table each : saved.tables()) {
      Relation table =
          run.capture().tables().stream()
              .filter(each::names)
              .findAny()
              .orElseThrow(
                  () ->
                      new Fault(FailureCode.OUT_OF_DATE, "The table " + each.name() + " is gone."));
      reads.add(readOf(table, each.progress()));
    }
    chunks.watch(List.copyOf(reads));
    query.setReading(!reads.isEmpty());
  }

  public boolean isDone() {
    return reads.isEmpty();
  }

  /** Why the last chunk could not be read, until one is. */
  Optional<Fault> failure() {
    return chunks.obstacle().filter(fault -> fault.code() != FailureCode.LOCK_CONFLICT);
  }

  SavedReads progress() {
    return new SavedReads(
        reads.stream().map(read -> SavedReads.Table.of(read.table(), read.progress())).toList());
  }

  /** Takes the next changes all at once, since the source may have to compare their keys. */
  void expect(List<Event> events) {
    admitted = reads.isEmpty() ? null : new ArrayDeque<>(chunks.admit(events));
  }

  /** What the query is to see of the next change; null if nothing. */
  @Nullable Event admit(Event event) {
    if (admitted == null) {
      return event;
    }
    Event next = admitted.peek();
    return next != null && next.position().equals(event.position()) ? admitted.remove() : null;
  }

  /**
   * Keeps a chunk on its way, and returns the rows that the query is to take now. Call it between
   * transactions, and then {@link #taken}.
   *
   * @param mayFetch whether the query's followers have room for more
   */
  public Optional<List<Event>> poll(EventBatch last, boolean mayFetch) {
    TableRead read = reads.get(0);
    fetchIf(mayFetch, read);
    String waiting =
        mayFetch
            ? chunks.obstacle().map(Fault::getMessage).orElse("")
            : "It waits for a follower's backlog.";
    report.show(reads, read, waiting);
    if (chunks.current().isEmpty()) {
      return Optional.empty();
    }
    run.capture().hurry();
    List<Event> part = pollPart();
    if (!part.isEmpty()) {
      return Optional.of(part);
    }
    Optional<List<Event>> rows =
        chunks
            .position()
            .filter(at -> run.capture().hasPassed(read.table(), at, last))
            .flatMap(at -> chunks.complete());
    // The source reads the next chunk while the query takes this one.
    fetchIf(mayFetch && rows.isPresent(), read);
    return rows;
  }

  /** Called once the query has taken what {@link #poll} gave. */
  void taken() {
    TableRead read = reads.get(0);
    if (!read.isDone()) {
      return;
    }
    report.finished(reads.remove(0));
    // Rows that lack values were passed over, so the table is read once more.
    if (read.takeFlaw().isPresent()) {
      reads.add(
          readOf(
              read.table(),
              query.keepsOnlySums(read.table()) ? ReadProgress.NEW : ReadProgress.COMPARING));
    }
    chunks.watch(List.copyOf(reads));
    if (reads.isEmpty()) {
      query.setReading(false);
      report.clear();
    }
  }

  void abandon() {
    chunks.abandon();
  }

  /** Sums cannot tell a row that they have from a new one, so they must get each exactly once. */
  private TableRead readOf(Relation table, ReadProgress progress) {
    ReadPurpose purpose = query.keepsOnlySums(table) ? ReadPurpose.REFILL : ReadPurpose.QUERY;
    return new TableRead(run.capture().reader(), table, purpose, null, progress);
  }

  private void fetchIf(boolean wanted, TableRead read) {
    if (wanted && chunks.canFetch(read)) {
      chunks.fetch(read, CHUNK_ROWS, new QueryKeys(query), false);
    }
  }

  /** Any other failure is tried again, and keeps only this query waiting. */
  private List<Event> pollPart() {
    try {
      return chunks.poll(Duration.ZERO);
    } catch (Fault e) {
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        throw new QueryFault(query.result().feed(), e);
      }
      return List.of();
    }
  }
}
