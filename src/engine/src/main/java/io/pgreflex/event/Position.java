package io.pgreflex.event;

import java.time.Instant;
import java.util.HexFormat;
import java.util.Locale;

/**
 * A place in the order of one source's events. As a checkpoint it means "everything before this".
 *
 * @param era grows when the source starts afresh after a gap, since log positions may then repeat
 * @param lsn where the transaction's commit record starts
 * @param ordinal the place within that transaction
 */
public record Position(long era, long lsn, long ordinal) implements Comparable<Position> {
  public static final Position ORIGIN = new Position(0, 0, 0);
  public static final Position END = new Position(Long.MAX_VALUE, 0, 0);

  /** Reads what {@link #toString} wrote. */
  public static Position of(String text) {
    String[] parts = text.split("-", -1);
    return new Position(
        Long.parseLong(parts[0], 16), Long.parseLong(parts[1], 16), Long.parseLong(parts[2], 16));
  }

  /** An era after this one. It follows the clock, to pass any era that a restored store forgot. */
  public long nextEra() {
    return Math.max(era + 1, Instant.now().getEpochSecond());
  }

  public Position next() {
    return new Position(era, lsn, ordinal + 1);
  }

  public boolean isBefore(Position other) {
    return compareTo(other) < 0;
  }

  public Position max(Position other) {
    return isBefore(other) ? other : this;
  }

  @Override
  public int compareTo(Position other) {
    if (era != other.era) {
      return Long.compare(era, other.era);
    }
    return lsn != other.lsn ? Long.compare(lsn, other.lsn) : Long.compare(ordinal, other.ordinal);
  }

  /** The stored form, which sorts as positions do. */
  @Override
  public String toString() {
    HexFormat hex = HexFormat.of();
    return hex.toHexDigits(era) + "-" + hex.toHexDigits(lsn) + "-" + hex.toHexDigits(ordinal);
  }

  /** A log position as PostgreSQL writes it. */
  public static String format(long lsn) {
    return (Long.toHexString(lsn >>> 32) + "/" + Long.toHexString(lsn & 0xFFFF_FFFFL))
        .toUpperCase(Locale.ROOT);
  }

  public static long parse(String lsn) {
    int slash = lsn.indexOf('/');
    return (Long.parseLong(lsn, 0, slash, 16) << 32)
        | Long.parseLong(lsn, slash + 1, lsn.length(), 16);
  }
}
