package io.pgreflex.postgres;

import io.pgreflex.event.Tuple;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** One column of many rows as a {@code text[]} parameter, in binary, which needs no escaping. */
public final class TextArray {
  private static final int TEXT_OID = 25;

  private TextArray() {}

  public static byte[] of(List<Tuple> rows, int column) {
    int size = 5 * Integer.BYTES;
    for (Tuple row : rows) {
      size += Integer.BYTES + (row.isNull(column) ? 0 : row.length(column));
    }
    ByteBuffer out = ByteBuffer.allocate(size);
    // One dimension, a flag that the server ignores, the type, the length, and the lower bound.
    out.putInt(1).putInt(0).putInt(TEXT_OID).putInt(rows.size()).putInt(1);
    for (Tuple row : rows) {
      if (!row.isSent(column)) {
        throw new IllegalArgumentException("column " + column + " was not sent");
      } else if (row.isNull(column)) {
        out.putInt(-1);
      } else {
        out.putInt(row.length(column)).put(row.bytes(), row.offset(column), row.length(column));
      }
    }
    return out.array();
  }

  public static byte[] ofTexts(Stream<String> texts) {
    return of(texts.map(Tuple::of).toList(), 0);
  }
}
