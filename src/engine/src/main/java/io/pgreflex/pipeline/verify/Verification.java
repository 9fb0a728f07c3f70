package io.pgreflex.pipeline.verify;

import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.TableVerdict;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.Verifications.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One request to verify a query or a reaction, which compares one table after another. */
public final class Verification {
  private static final Logger LOG = Logger.getLogger(Verification.class);
  private static final Duration REPORT_EVERY = Duration.ofSeconds(1);

  /** A table to compare. Starting its comparison may throw why it cannot be compared. */
  public record Part(Relation table, Supplier<TableComparison> start) {
    /** For a table of the source. */
    public static Part of(RunContext run, Relation table, Supplier<HeldRows> rows) {
      return new Part(
          table,
          () -> {
            HeldRows held = rows.get();
            return hasRanges(run, table, held)
                ? new RangeComparison(run, table, held)
                : new WholeComparison(run, table, held);
          });
    }

    private static boolean hasRanges(RunContext run, Relation table, HeldRows held) {
      return held.hasKey() && !run.capture().reader().order(table).isEmpty();
    }
  }

  private final RunContext run;
  private final Request request;
  private final List<Part> parts;
  private final IntervalTimer reports;
  private final List<TableVerdict> verdicts = new ArrayList<>();
  private final List<Relation> unmended = new ArrayList<>();
  private @Nullable TableComparison comparison;
  private @Nullable Differences found;

  public Verification(RunContext run, Request request, List<Part> parts) {
    this.run = run;
    this.request = request;
    this.parts = parts;
    reports = new IntervalTimer(REPORT_EVERY, run.clock());
  }

  public Request request() {
    return request;
  }

  public boolean isDone() {
    return verdicts.size() == parts.size();
  }

  /** See {@link TableComparison#barrier}. */
  public Position barrier() {
    return comparison == null ? Position.END : comparison.barrier();
  }

  public void observe(List<Event> changes) {
    if (comparison != null) {
      comparison.observe(changes);
    }
  }

  /** See {@link TableComparison#step}. */
  public boolean step(Follower follower) {
    Part part = parts.get(verdicts.size());
    Differences counted = requireNonNullElseGet(found, () -> new Differences(part.table));
    found = counted;
    if (reports.isDue()) {
      run.store()
          .verifications()
          .progress(
              request, counted.rows() + verdicts.stream().mapToLong(TableVerdict::rows).sum());
    }
    boolean worked;
    TableComparison current;
    try {
      current = requireNonNullElseGet(comparison, part.start);
      comparison = current;
      worked = current.step(follower, counted);
    } catch (Fault e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      follower.recover();
      end(counted.verdict(e.getMessage()));
      return true;
    }
    List<Event> mending = counted.takeMending();
    boolean mends = current.namesRows();
    if (request.repair() && mends && !mending.isEmpty()) {
      follower.mend(mending);
    }
    if (current.isDone()) {
      TableVerdict verdict = counted.verdict(null);
      if (!mends && verdict.differences() > 0) {
        unmended.add(part.table);
      }
      end(verdict);
    }
    return worked;
  }

  /** Whether it is to repair, and has found a difference. */
  public boolean needsRepair() {
    return request.repair() && differences() > 0;
  }

  /**
   * The tables that are to be repaired, and whose rows were not {@link Follower#mend mended} one by
   * one.
   */
  public List<Relation> unmended() {
    return request.repair() ? unmended : List.of();
  }

  /** Stores what it has found. */
  public void finish(EntryStatus status) {
    run.store().verifications().finish(request, verdicts);
    String tables =
        verdicts.stream()
            .filter(table -> table.differences() > 0)
            .map(TableVerdict::table)
            .collect(Collectors.joining(", "));
    if (needsRepair()) {
      LOG.warnf("%s is repaired, as rows of %s differ.", status, tables);
    } else if (differences() > 0) {
      status.error(
          "Rows of %s differ. `pgreflex verify --repair` lists and mends them.".formatted(tables));
    }
  }

  public void abandon() {
    Optional.ofNullable(comparison).ifPresent(TableComparison::abandon);
  }

  private long differences() {
    return verdicts.stream().mapToLong(TableVerdict::differences).sum();
  }

  private void end(TableVerdict verdict) {
    abandon();
    verdicts.add(verdict);
    comparison = null;
    found = null;
  }
}
