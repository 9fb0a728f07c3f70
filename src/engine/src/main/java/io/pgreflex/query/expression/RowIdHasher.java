package io.pgreflex.query.expression;

import io.pgreflex.event.Hash;
import io.pgreflex.query.state.RowId;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Computes {@link RowId}s, one at a time: half of the SHA-256 of a query's secret and a series of
 * values. Two values are encoded alike exactly if {@link ValueOrder#compare} finds them equal. Each
 * starts with its kind and its length, so that different series never have the same bytes.
 */
public final class RowIdHasher {
  private static final int BUFFER_BYTES = 256;
  private static final int LONG_DIGITS = 19;

  private final MessageDigest digest;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
  private final UUID secret;
  private boolean spilled;

  public RowIdHasher(UUID secret) {
    this.secret = secret;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Begins a series, discarding any unfinished one. */
  public RowIdHasher start() {
    if (spilled) {
      digest.reset();
      spilled = false;
    }
    buffer.clear().putLong(secret.getMostSignificantBits());
    buffer.putLong(secret.getLeastSignificantBits());
    return this;
  }

  public RowIdHasher add(@Nullable Object value) {
    if (value == null) {
      head('0', 0);
    } else if (value instanceof Long number) {
      head('i', number);
    } else if (value instanceof RowId row) {
      head('r', row.high());
      room(Long.BYTES).putLong(row.low());
    } else if (value instanceof String text) {
      addText('t', text);
    } else if (value instanceof Number number && Arithmetic.isFinite(number)) {
      addDecimal(Arithmetic.decimal(number).stripTrailingZeros());
    } else if (value instanceof List<?> items) {
      head('l', items.size());
      items.forEach(this::add);
    } else if (value instanceof Map<?, ?> members) {
      head('m', members.size());
      new TreeMap<Object, @Nullable Object>(members).forEach((key, item) -> add(key).add(item));
    } else {
      addText('o', (value instanceof ZonedDateTime time ? time.toInstant() : value).toString());
    }
    return this;
  }

  public RowIdHasher addBytes(byte[] bytes, int offset, int length) {
    head('b', length);
    if (length <= buffer.remaining()) {
      buffer.put(bytes, offset, length);
    } else {
      spill();
      digest.update(bytes, offset, length);
    }
    return this;
  }

  public RowId id() {
    digest.update(buffer.array(), 0, buffer.position());
    ByteBuffer hash = ByteBuffer.wrap(digest.digest());
    return new RowId(hash.getLong(), hash.getLong());
  }

  /** A cheaper alternative to {@link #id} for look-ups. Different values may share this hash. */
  public long hash() {
    return spilled ? id().high() : Hash.of(0, buffer.array(), 0, buffer.position());
  }

  private void addDecimal(BigDecimal number) {
    if (number.scale() <= 0 && number.precision() - number.scale() <= LONG_DIGITS) {
      BigInteger whole = number.toBigInteger();
      if (whole.bitLength() < Long.SIZE) {
        head('i', whole.longValue());
        return;
      }
    }
    addText('d', number.toString());
  }

  // Encoded as chars, since UTF-8 would turn every lone surrogate of a JSON string into "?".
  private void addText(char kind, String text) {
    head(kind, text.length());
    for (int i = 0; i < text.length(); i++) {
      room(Character.BYTES).putChar(text.charAt(i));
    }
  }

  private void head(char kind, long number) {
    room(1 + Long.BYTES).put((byte) kind).putLong(number);
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      spill();
    }
    return buffer;
  }

  private void spill() {
    digest.update(buffer.flip());
    buffer.clear();
    spilled = true;
  }
}
