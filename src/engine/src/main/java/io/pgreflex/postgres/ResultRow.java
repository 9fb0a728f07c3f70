package io.pgreflex.postgres;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Position;
import io.pgreflex.event.Tuple;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One row of the answer to a statement of our own, whose columns are known. */
public record ResultRow(Tuple row) {
  /** Reads the body of a DataRow. */
  static Tuple read(ByteBuffer body) {
    int columns = body.getShort();
    Tuple.Builder row = new Tuple.Builder(columns);
    for (int i = 0; i < columns; i++) {
      int length = body.getInt();
      if (length < 0) {
        row.add(null);
      } else {
        row.add(body.array(), body.arrayOffset() + body.position(), length);
        body.position(body.position() + length);
      }
    }
    return row.build();
  }

  public String text(int column) {
    return requireNonNull(row.text(column));
  }

  public @Nullable String textOrNull(int column) {
    return row.text(column);
  }

  public long number(int column) {
    return Long.parseLong(text(column));
  }

  /** An oid above 2^31 becomes negative, as it is in the replication protocol. */
  public int integer(int column) {
    return (int) number(column);
  }

  public boolean isTrue(int column) {
    return "t".equals(row.text(column));
  }

  public byte[] bytes(int column) {
    return HexFormat.of().parseHex(text(column), "\\x".length(), row.length(column));
  }

  public Position position(int column) {
    return Position.of(text(column));
  }
}
