package io.pgreflex.event;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The source transaction that an event belongs to. Equal commits mean the same transaction.
 *
 * @param micros the commit time, since 1970
 * @param firstSource the id that the source had before any rename, which its events' ids keep
 * @param xid the server's id of the transaction, if it is known
 */
public record Commit(String source, long era, long lsn, long micros, String firstSource, int xid) {
  public static final int NO_XID = 0;

  public Commit(String source, long era, long lsn, long micros) {
    this(source, era, lsn, micros, NO_XID);
  }

  public Commit(String source, long era, long lsn, long micros, int xid) {
    this(source, era, lsn, micros, source, xid);
  }

  /**
   * The synthetic transaction that carries rows as they are at {@code position}. Log records are
   * aligned, so one byte earlier is after every commit before that position, and before all others.
   */
  public static Commit ofRead(String source, Position position) {
    return new Commit(source, position.era(), position.lsn() - 1, now());
  }

  /** This host's clock, in the unit of {@link #micros}. */
  public static long now() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  public Commit at(long otherMicros) {
    return otherMicros == micros
        ? this
        : new Commit(source, era, lsn, otherMicros, firstSource, xid);
  }

  /** The position at or before the transaction's first event. */
  public Position first() {
    return new Position(era, lsn, 0);
  }

  public Instant time() {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public Commit renamed(String id) {
    return new Commit(id, era, lsn, micros, firstSource, xid);
  }
}
