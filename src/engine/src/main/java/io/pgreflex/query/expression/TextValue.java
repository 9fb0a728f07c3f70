package io.pgreflex.query.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.Interval;
import io.pgreflex.value.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A column's value that is still PostgreSQL's text, so that it can be passed through exactly. */
@SuppressWarnings("ArrayRecordComponent") // Values are compared by ValueOrder, never by equals.
public record TextValue(ColumnType type, byte[] bytes, int offset, int length) {
  private static final int LONG_DIGITS = 18;
  // Covers PostgreSQL's numeric. The type json allows exponents that would fill the heap.
  private static final int MAX_SCALE = 150_000;

  public static TextValue of(ColumnType type, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return new TextValue(type, utf8, 0, utf8.length);
  }

  /** A column of a packed row, or null if it is NULL. */
  public static @Nullable TextValue of(ColumnType type, byte[] row, int column) {
    int start = PackedRow.start(row, column);
    return PackedRow.isNull(row, start)
        ? null
        : new TextValue(type, row, PackedRow.offset(row, start), PackedRow.length(row, start));
  }

  /** Decodes a column of a packed row. */
  public static @Nullable Object read(ColumnType type, byte[] row, int column) {
    int start = PackedRow.start(row, column);
    return PackedRow.isNull(row, start)
        ? null
        : decode(type, row, PackedRow.offset(row, start), PackedRow.length(row, start));
  }

  /** The value of a slot, decoded if it is a TextValue. */
  public static @Nullable Object value(@Nullable Object slot) {
    return slot instanceof TextValue column
        ? decode(column.type, column.bytes, column.offset, column.length)
        : slot;
  }

  /** Formats a slot as the text of a column of this type. */
  public static @Nullable String text(ColumnType type, @Nullable Object slot) {
    if (slot instanceof TextValue column && column.type.equals(type)) {
      TransientMemory.require(3L * column.length);
      return column.toString();
    }
    Object value = value(slot);
    if (value instanceof Number number) {
      if (type.kind() == Kind.INTEGER && !Arithmetic.isFinite(number)) {
        throw new RowError("an integer cannot be " + number);
      }
      return ValueText.format(type, value);
    } else if (value instanceof List
        && type.kind() != Kind.ARRAY
        && !ExpressionTypes.isDynamic(type)) {
      throw RowError.expected("a value of type " + type.name(), value);
    }
    TransientMemory.require(6 * HeapSize.of(value));
    return value == null
        ? null
        : ValueText.format(type, ExactJson.mapScalars(value, TextValue::toPostgres));
  }

  public static void write(ColumnType type, @Nullable Object slot, Tuple.Builder row) {
    if (slot instanceof TextValue column && column.type.equals(type)) {
      row.add(column.bytes, column.offset, column.length);
    } else {
      row.add(text(type, slot));
    }
  }

  int compareText(TextValue other) {
    if (bytes == other.bytes && offset == other.offset) {
      return 0;
    }
    return Arrays.compare(
        bytes, offset, offset + length, other.bytes, other.offset, other.offset + other.length);
  }

  @Override
  public String toString() {
    return new String(bytes, offset, length, UTF_8);
  }

  private static @Nullable Object decode(ColumnType type, byte[] bytes, int offset, int length) {
    boolean exact = type.kind() == Kind.INTEGER || type.kind() == Kind.NUMERIC;
    Object number =
        (exact && length <= LONG_DIGITS) ? shortNumber(type, bytes, offset, length) : null;
    if (number != null) {
      return number;
    }
    TransientMemory.require(3L * length);
    String text = new String(bytes, offset, length, UTF_8);
    TransientMemory.require(HeapSize.toParse(type, text));
    return ExpressionTypes.isString(type)
        ? text
        : ExactJson.mapScalars(ValueText.parse(type, text), TextValue::fromPostgres);
  }

  // Fast path: a short number is read straight from its bytes.
  private static @Nullable Object shortNumber(
      ColumnType type, byte[] bytes, int offset, int length) {
    boolean negative = bytes[offset] == '-';
    int end = offset + length;
    long digits = 0;
    int scale = 0;
    for (int i = negative ? offset + 1 : offset; i < end; i++) {
      if (bytes[i] == '.') {
        scale = end - i - 1;
      } else if (bytes[i] >= '0' && bytes[i] <= '9') {
        digits = 10 * digits + (bytes[i] - '0');
      } else {
        return null;
      }
    }
    long signed = negative ? -digits : digits;
    return type.kind() == Kind.INTEGER ? (Object) signed : BigDecimal.valueOf(signed, scale);
  }

  private static Object fromPostgres(Object value) {
    if (value instanceof OffsetDateTime time) {
      return time.toZonedDateTime();
    } else if (value instanceof Interval interval) {
      Duration time = Duration.of(interval.micros(), ChronoUnit.MICROS);
      return new CypherDuration(interval.months(), interval.days(), time);
    } else if (value instanceof BigDecimal number && Math.abs((long) number.scale()) > MAX_SCALE) {
      throw new RowError("a number is out of range");
    }
    return value instanceof UUID || value instanceof byte[]
        ? ValueText.format(ColumnType.TEXT, value)
        : value;
  }

  private static Object toPostgres(Object value) {
    if (value instanceof CypherDuration duration) {
      return duration.toInterval();
    }
    Object local = value instanceof ZonedDateTime time ? time.toOffsetDateTime() : value;
    return local instanceof Temporal time ? inMicroseconds(time) : local;
  }

  // The last nanosecond of a day stands for 24:00, or for infinity.
  private static Temporal inMicroseconds(Temporal time) {
    LocalTime clock = time.query(TemporalQueries.localTime());
    return clock == null || clock.equals(LocalTime.MAX)
        ? time
        : time.with(clock.truncatedTo(ChronoUnit.MICROS));
  }
}
