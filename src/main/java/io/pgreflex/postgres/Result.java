package io.pgreflex.postgres;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Position;
import io.pgreflex.event.Tuple;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One row of the answer to a statement of our own, whose columns are known. */
public record Result(Tuple row) {
  public String text(int column) {
    return requireNonNull(row.text(column));
  }

  public @Nullable String textOrNull(int column) {
    return row.text(column);
  }

  public long number(int column) {
    return Long.parseLong(text(column));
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
