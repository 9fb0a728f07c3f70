package io.pgreflex.pipeline;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.fault.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A source of events. It holds no connection itself. */
public interface Source {
  /**
   * Connects, and creates what is missing on a first start. A first start that is refused leaves
   * nothing behind. Only one host calls this at a time. After any fault the pipeline closes the
   * capture and opens another, so a capture never reconnects.
   *
   * @param saved where to go on, or null on the first start
   * @param acceptGap whether the operator has asked to go on across a gap. If {@code saved} names
   *     one, or the events since {@code saved} cannot all be read, the capture then starts in a
   *     greater era
   * @throws Fault of kind GAP if changes were missed and {@code acceptGap} is false
   */
  Capture open(@Nullable Bookmark saved, boolean acceptGap);

  /**
   * Connects to the tables of a source that has some, while its own pipeline reads the stream.
   *
   * @param saved that pipeline's bookmark
   * @param start where the caller's events begin. Its era is that of all positions
   */
  default OpenTables openTables(Bookmark saved, Position start) {
    throw new UnsupportedOperationException();
  }

  /** The tables as they are now. It creates and changes nothing, and any thread may call it. */
  default SourceTables describe() {
    return SourceTables.NONE;
  }

  /**
   * Keeps what the source has put in its database from failing the application's writes. It is
   * called every few seconds while no capture is being read, as during a pause or at a gap.
   */
  default void protectWrites() {}

  /**
   * The transactions that {@link #open} waits for in order to create a slot, each in words. Another
   * thread calls it every few seconds while the source opens.
   */
  default List<String> slotBlockers() {
    return List.of();
  }

  /** How often the queries and kept tables that follow it are verified unasked. */
  default Optional<Duration> verifyEvery() {
    return Optional.empty();
  }

  /** See {@link SizeEstimate.Estimator}. */
  default Optional<SizeEstimate> estimate(Relation table, List<String> columns, boolean distinct) {
    return Optional.empty();
  }

  /** Refuses a condition in SQL that the server does not accept for one of its tables. */
  default void checkCondition(Relation table, String condition) {}

  /**
   * What would keep the source from working, or could harm its database, for {@code doctor}. It
   * changes nothing, and may throw a fault in place of returning it.
   *
   * @param saved where the source would go on, or null if that is not known
   */
  default List<Finding> diagnose(@Nullable Bookmark saved) {
    return List.of();
  }

  /** All that the source has made in its database, for {@code teardown}. Nothing is removed yet. */
  default List<Removal> footprint(@Nullable Bookmark saved) {
    return List.of();
  }

  /** The name of the replication slot that the source reads, if any. It makes no connection. */
  default @Nullable String slot() {
    return null;
  }

  /** How much WAL the server keeps for the source's tables, for {@code status}. */
  default OptionalLong retainedBytes() {
    return OptionalLong.empty();
  }

  /** Describes an input whose events two sources would take from each other, such as a slot. */
  default @Nullable String exclusiveInput() {
    return null;
  }
}
