package io.pgreflex.query.expression;

import io.pgreflex.event.Hash;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * 64-bit hashes under which the values that {@link Order#compare} holds equal are the same. Saved
 * rows and the identities of results are made of them, so they must never change.
 */
public final class Fingerprint {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long NULL = Hash.of("no value");
  private static final long LIST = Hash.of("a list");
  private static final long MAP = Hash.of("a map");
  private static final long TEXT = Hash.of("a text");
  private static final long OTHER = Hash.of("another value");
  private static final int LONG_DIGITS = 19;

  private Fingerprint() {}

  /** Continues a hash with one more part. Every bit of the result depends on every bit of both. */
  public static long mix(long hash, long part) {
    long mixed = hash * GOLDEN_RATIO + part + GOLDEN_RATIO;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  public static long of(@Nullable Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof Long number) {
      return mix(0, number);
    } else if (value instanceof String text) {
      return mix(TEXT, Hash.of(text));
    } else if (value instanceof Number number && Arithmetic.isFinite(number)) {
      return ofDecimal(Arithmetic.decimal(number).stripTrailingZeros());
    } else if (value instanceof List<?> items) {
      long hash = LIST;
      for (Object item : items) {
        hash = mix(hash, of(item));
      }
      return hash;
    } else if (value instanceof Map<?, ?> members) {
      return mix(
          MAP,
          members.entrySet().stream().mapToLong(e -> mix(of(e.getKey()), of(e.getValue()))).sum());
    }
    return ofOther(value instanceof ZonedDateTime time ? time.toInstant() : value);
  }

  private static long ofDecimal(BigDecimal number) {
    if (number.scale() <= 0 && number.precision() - number.scale() <= LONG_DIGITS) {
      BigInteger whole = number.toBigInteger();
      if (whole.bitLength() < Long.SIZE) {
        return mix(0, whole.longValue());
      }
    }
    return ofOther(number);
  }

  private static long ofOther(Object value) {
    return mix(OTHER, Hash.of(value.toString()));
  }
}
