package io.pgreflex.event;

import java.math.BigInteger;

/** The number of some rows and the sum of their hashes. Neither depends on their order. */
public record Checksum(long rows, long sum) {
  public static final Checksum EMPTY = new Checksum(0, 0);

  /** From SQL's count and sum. The sum wraps around, as ours do. */
  public static Checksum parse(String rows, String sum) {
    return new Checksum(Long.parseLong(rows), new BigInteger(sum).longValue());
  }

  public Checksum plus(Checksum other) {
    return new Checksum(rows + other.rows, sum + other.sum);
  }

  public Checksum minus(Checksum other) {
    return new Checksum(rows - other.rows, sum - other.sum);
  }
}
