package io.pgreflex.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.pgreflex.event.Tuple;
import java.util.Arrays;

/** Rows in COPY's text format. */
public final class CopyRows {
  private byte[] out = new byte[4096];
  private int size;

  public void add(Tuple row, int column) {
    if (!row.isSent(column)) {
      throw new IllegalArgumentException("column " + column + " was not sent");
    }
    int length = row.isNull(column) ? 0 : row.length(column);
    if (out.length - size < 2L * length + 3) {
      out = Arrays.copyOf(out, Math.toIntExact(Math.max(2L * size, size + 2L * length + 3)));
    }
    if (row.isNull(column)) {
      escape('N');
    }
    byte[] in = row.bytes();
    for (int i = row.offset(column), end = i + length; i < end; i++) {
      switch (in[i]) {
        case '\\' -> escape('\\');
        case '\t' -> escape('t');
        case '\n' -> escape('n');
        case '\r' -> escape('r');
        default -> out[size++] = in[i];
      }
    }
    out[size++] = '\t';
  }

  public void endRow() {
    out[size - 1] = '\n';
  }

  ByteBuf bytes() {
    return Unpooled.wrappedBuffer(out, 0, size);
  }

  private void escape(char letter) {
    out[size++] = '\\';
    out[size++] = (byte) letter;
  }
}
