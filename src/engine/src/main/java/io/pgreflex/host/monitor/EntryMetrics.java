package io.pgreflex.host.monitor;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.pipeline.EntryStatus;
import java.time.Instant;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How one source, query or reaction is doing, over all the sources that feed it. A figure that does
 * not apply, or that its database cannot tell now, is null.
 *
 * @param lagSeconds the age of the oldest change that it has not finished with
 * @param missedChanges null unless it is a reaction that has missed some
 * @param verified null unless it has been verified
 * @param reading null unless this host is reading tables for it
 * @param notifyQueueUsage of the server's NOTIFY queue, from 0 to 1
 * @param standby whether another host runs it. The figures are then the store's, with no traffic
 * @param since when it entered this state
 */
@Schema(name = "Reading")
public record EntryMetrics(
    String kind,
    String id,
    String state,
    Health health,
    String detail,
    @Nullable LastError lastError,
    Traffic traffic,
    @Nullable Double lagSeconds,
    @Nullable Backlog backlog,
    @Nullable Long deadLetters,
    @Nullable MissedChangesMark missedChanges,
    @Nullable Verified verified,
    EntryStatus.@Nullable ReadFigures reading,
    @Nullable Wal wal,
    @Nullable Double notifyQueueUsage,
    boolean standby,
    @Nullable Instant since) {
  /** From the best to the worst. */
  public enum Health {
    GOOD,
    /** Not delivering, through no fault of its own: starting, waiting, paused or standing by. */
    IDLE,
    /**
     * Delivering, but with dead letters, missed changes, rows that differ or little WAL to spare.
     */
    WARNING,
    FAILING
  }

  /**
   * @param remedy empty where waiting is all there is, or where the problem's text holds it
   * @param code null if another host has reported it
   * @param current whether it is the cause of the present state
   */
  @Schema(name = "Trouble")
  public record LastError(
      String problem,
      String remedy,
      @Nullable Instant at,
      @Nullable FailureCode code,
      boolean current) {}

  /**
   * Counts since the pipeline started, with the rate and the mean latency of the last seconds.
   *
   * @param retries of events that failed, and of connections after an outage
   * @param errors failures that did not stop it, such as a new dead letter
   */
  public record Traffic(
      long events, long retries, long errors, double perSecond, @Nullable Double latencySeconds) {}

  /**
   * What its last verification found.
   *
   * @param unverifiedTables those that could not be compared to their end
   */
  public record Verified(Instant at, long differingRows, long unverifiedTables) {
    Verified plus(Verified other) {
      return new Verified(
          at.isBefore(other.at) ? at : other.at,
          differingRows + other.differingRows,
          unverifiedTables + other.unverifiedTables);
    }
  }

  /** The events that wait in the store for a reaction. */
  public record Backlog(long events, long bytes, long limitBytes) {}

  /**
   * What the server keeps for a source's slot.
   *
   * @param limitBytes {@code max_slot_wal_keep_size}
   * @param secondsLeft until the limit, at the recent rate of writing, if no more were confirmed
   */
  public record Wal(
      long retainedBytes,
      @Nullable Long limitBytes,
      @Nullable Long headroomBytes,
      @Nullable Long secondsLeft) {
    public boolean isTight() {
      return limitBytes != null && headroomBytes != null && headroomBytes < limitBytes / 4;
    }
  }
}
