package io.pgreflex.query.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as one array: its id, then each column as a length and PostgreSQL's text. A length is one
 * byte, which may stand for NULL or announce four more. Rows are saved in this form.
 */
public final class PackedRow {
  private static final int NULL = 255;
  private static final int LONG = 254;
  private static final VarHandle HALF =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LENGTH =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private PackedRow() {}

  public static RowId id(byte[] row) {
    return new RowId((long) HALF.get(row, 0), (long) HALF.get(row, Long.BYTES));
  }

  /** The position of a column, for the methods that take a {@code start}. */
  public static int start(byte[] row, int column) {
    int start = RowId.BYTES;
    for (int i = 0; i < column; i++) {
      start = next(row, start);
    }
    return start;
  }

  public static boolean isNull(byte[] row, int start) {
    return (row[start] & 0xFF) == NULL;
  }

  public static int offset(byte[] row, int start) {
    return start + ((row[start] & 0xFF) == LONG ? 1 + Integer.BYTES : 1);
  }

  public static int length(byte[] row, int start) {
    int first = row[start] & 0xFF;
    return first < LONG ? first : first == NULL ? 0 : (int) LENGTH.get(row, start + 1);
  }

  public static byte[] of(RowId id, List<@Nullable String> texts) {
    Builder row = new Builder();
    texts.forEach(row::add);
    return row.build(id);
  }

  public static List<@Nullable String> texts(byte[] row) {
    List<@Nullable String> texts = new ArrayList<>();
    for (int at = RowId.BYTES; at < row.length; at = next(row, at)) {
      texts.add(isNull(row, at) ? null : new String(row, offset(row, at), length(row, at), UTF_8));
    }
    return texts;
  }

  private static int next(byte[] row, int start) {
    return offset(row, start) + length(row, start);
  }

  /** Builds one row after another, reusing its buffer. */
  public static final class Builder {
    private static final int USUAL_BYTES = 256;
    private static final int KEPT_BYTES = 1 << 16;

    private byte[] buffer = new byte[USUAL_BYTES];
    private int end = RowId.BYTES;

    public void add(@Nullable String text) {
      if (text == null) {
        reserve(0);
        buffer[end++] = (byte) NULL;
      } else {
        byte[] utf8 = text.getBytes(UTF_8);
        add(utf8, 0, utf8.length);
      }
    }

    public void add(byte[] utf8, int offset, int length) {
      reserve(length);
      buffer[end++] = (byte) Math.min(length, LONG);
      if (length >= LONG) {
        LENGTH.set(buffer, end, length);
        end += Integer.BYTES;
      }
      System.arraycopy(utf8, offset, buffer, end, length);
      end += length;
    }

    public void copy(byte[] row, int column) {
      int start = start(row, column);
      int length = next(row, start) - start;
      reserve(length);
      System.arraycopy(row, start, buffer, end, length);
      end += length;
    }

    public byte[] build(RowId id) {
      HALF.set(buffer, 0, id.high());
      HALF.set(buffer, Long.BYTES, id.low());
      byte[] row = Arrays.copyOf(buffer, end);
      end = RowId.BYTES;
      if (buffer.length > KEPT_BYTES) {
        buffer = new byte[USUAL_BYTES];
      }
      return row;
    }

    private void reserve(int length) {
      int needed = end + 1 + Integer.BYTES + length;
      if (needed > buffer.length) {
        buffer = Arrays.copyOf(buffer, needed + USUAL_BYTES);
      }
    }
  }
}
