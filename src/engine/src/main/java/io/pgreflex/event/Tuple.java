package io.pgreflex.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a row, each as PostgreSQL's own text. The bytes are laid out as the replication
 * protocol's TupleData, so a row is copied once and a column is decoded only when it is asked for.
 *
 * <p>A column is in one of three states: a value, SQL NULL, or not sent.
 */
public final class Tuple {
  private static final byte NULL = 'n';
  private static final byte NOT_SENT = 'u';
  private static final byte TEXT = 't';
  private static final int HEADER = 1 + Integer.BYTES;

  private final byte[] bytes;
  // The offset of each column's state byte, followed by the offset of the tuple's end.
  private final int[] starts;

  private Tuple(byte[] bytes, int[] starts) {
    this.bytes = bytes;
    this.starts = starts;
  }

  /** Copies the TupleData at the buffer's position, and moves past it. */
  public static Tuple read(ByteBuffer in) {
    int origin = in.position();
    int[] starts = new int[in.getShort(origin) + 1];
    int at = Short.BYTES;
    for (int i = 0; i < starts.length - 1; i++) {
      starts[i] = at;
      at += in.get(origin + at) == TEXT ? HEADER + in.getInt(origin + at + 1) : 1;
    }
    starts[starts.length - 1] = at;
    byte[] bytes = new byte[at];
    in.get(bytes);
    return new Tuple(bytes, starts);
  }

  public static Tuple of(@Nullable String... texts) {
    Builder row = new Builder(texts.length);
    for (String text : texts) {
      row.add(text);
    }
    return row.build();
  }

  public int size() {
    return starts.length - 1;
  }

  /** False for an unchanged TOAST value, and for the other columns of a key-only old row. */
  public boolean isSent(int column) {
    return bytes[starts[column]] != NOT_SENT;
  }

  public boolean isAllSent() {
    for (int i = 0; i < size(); i++) {
      if (!isSent(i)) {
        return false;
      }
    }
    return true;
  }

  public boolean isNull(int column) {
    return bytes[starts[column]] == NULL;
  }

  /** The value's text, or null for SQL NULL. The column must have been sent. */
  public @Nullable String text(int column) {
    if (!isSent(column)) {
      throw new IllegalStateException("column " + column + " was not sent");
    }
    return isNull(column) ? null : new String(bytes, offset(column), length(column), UTF_8);
  }

  /** The whole TupleData, for copying values without decoding them. Do not modify it. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where in {@link #bytes} the text of a column that has a value starts. */
  public int offset(int column) {
    return starts[column] + HEADER;
  }

  public int length(int column) {
    return starts[column + 1] - offset(column);
  }

  public boolean sameAs(int column, Tuple other, int otherColumn) {
    int from = other.starts[otherColumn];
    int to = other.starts[otherColumn + 1];
    return Arrays.equals(bytes, starts[column], starts[column + 1], other.bytes, from, to);
  }

  /** This row with all other columns marked as not sent. */
  public Tuple only(List<Integer> columns) {
    Builder row = new Builder(size());
    for (int i = 0; i < size(); i++) {
      if (columns.contains(i)) {
        row.add(this, i);
      } else {
        row.addNotSent();
      }
    }
    return row.build();
  }

  /** This row without its later columns. */
  public Tuple first(int columns) {
    Builder row = new Builder(columns);
    for (int i = 0; i < columns; i++) {
      row.add(this, i);
    }
    return row.build();
  }

  /** This row, with the columns that were not sent taken from an older row of the same shape. */
  public Tuple completedFrom(Tuple older) {
    for (int first = 0; first < size(); first++) {
      if (!isSent(first) && older.isSent(first)) {
        Builder row = new Builder(size());
        for (int i = 0; i < size(); i++) {
          row.add(isSent(i) ? this : older, i);
        }
        return row.build();
      }
    }
    return this;
  }

  /** Continues a {@link Hash} over one column. */
  long hash(long seed, int column) {
    return Hash.of(seed, bytes, starts[column], starts[column + 1]);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tuple tuple && Arrays.equals(bytes, tuple.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Makes one tuple, column by column. */
  public static final class Builder {
    private final int[] starts;
    private ByteBuffer out;
    private int column;

    public Builder(int columns) {
      starts = new int[columns + 1];
      out = ByteBuffer.allocate(Short.BYTES + 24 * columns).putShort((short) columns);
    }

    public Builder add(@Nullable String text) {
      if (text == null) {
        next(1).put(NULL);
        return this;
      }
      byte[] utf8 = text.getBytes(UTF_8);
      return add(utf8, 0, utf8.length);
    }

    public Builder add(byte[] utf8, int offset, int length) {
      next(HEADER + length).put(TEXT).putInt(length).put(utf8, offset, length);
      return this;
    }

    /** Copies a column in whichever state it is. */
    public Builder add(Tuple from, int column) {
      int length = from.starts[column + 1] - from.starts[column];
      next(length).put(from.bytes, from.starts[column], length);
      return this;
    }

    public Builder addNotSent() {
      next(1).put(NOT_SENT);
      return this;
    }

    public Tuple build() {
      starts[column] = out.position();
      return new Tuple(Arrays.copyOf(out.array(), out.position()), starts);
    }

    private ByteBuffer next(int length) {
      if (out.remaining() < length) {
        out = ByteBuffer.allocate(2 * out.capacity() + length).put(out.flip());
      }
      starts[column++] = out.position();
      return out;
    }
  }
}
