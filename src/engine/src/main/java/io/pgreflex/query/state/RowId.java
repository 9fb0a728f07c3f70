package io.pgreflex.query.state;

import java.util.UUID;

/**
 * The id of a row or a group: 128 bits of a hash under a secret, so that ids collide neither by
 * chance nor by design. Saved rows and targets hold ids, so their computation must never change.
 */
public record RowId(long high, long low) implements Comparable<RowId> {
  public static final int BYTES = 2 * Long.BYTES;
  public static final RowId ZERO = new RowId(0, 0);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  public static RowId of(UUID uuid) {
    return new RowId(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
  }

  /** The id of a pair, which is the same in whatever order several rows are paired. */
  public RowId plus(RowId other) {
    return new RowId(high + other.high, low + other.low);
  }

  /** Derives one of a series of ids, for the several uses or copies of one row. */
  public RowId variant(long number) {
    return new RowId(mix(high, number), mix(low, number));
  }

  public UUID uuid() {
    return new UUID(high, low);
  }

  @Override
  public int compareTo(RowId other) {
    return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
  }

  // The mix must not be linear, or two rows that swap places in a self-join would give one sum.
  private static long mix(long half, long number) {
    long mixed = (half + 1) * GOLDEN_RATIO + number;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }
}
