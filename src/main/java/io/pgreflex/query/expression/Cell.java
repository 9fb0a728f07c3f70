package io.pgreflex.query.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.Headroom;
import io.pgreflex.query.state.Packed;
import io.pgreflex.value.Interval;
import io.pgreflex.value.Type;
import io.pgreflex.value.Values;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A column's value that is still PostgreSQL's text, so that it can be passed through exactly. */
public final class Cell {
  private static final int LONG_DIGITS = 18;
  // As far as PostgreSQL's numeric goes. The type json allows exponents that would fill the heap.
  private static final int MAX_SCALE = 150_000;

  private final Type type;
  private final byte[] bytes;
  private final int offset;
  private final int length;

  private Cell(Type type, byte[] bytes, int offset, int length) {
    this.type = type;
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
  }

  public static Cell of(Type type, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return new Cell(type, utf8, 0, utf8.length);
  }

  /** A column of a packed row, or null if it is NULL. */
  public static @Nullable Cell of(Type type, byte[] row, int column) {
    int start = Packed.start(row, column);
    return Packed.isNull(row, start)
        ? null
        : new Cell(type, row, Packed.offset(row, start), Packed.length(row, start));
  }

  /** The value of a column of a packed row. */
  public static @Nullable Object read(Type type, byte[] row, int column) {
    int start = Packed.start(row, column);
    return Packed.isNull(row, start)
        ? null
        : decode(type, row, Packed.offset(row, start), Packed.length(row, start));
  }

  /** The value that a slot stands for. */
  public static @Nullable Object value(@Nullable Object slot) {
    return slot instanceof Cell cell
        ? decode(cell.type, cell.bytes, cell.offset, cell.length)
        : slot;
  }

  /** What a slot holds as the text of a column of this type. */
  public static @Nullable String text(Type type, @Nullable Object slot) {
    if (slot instanceof Cell cell && cell.isOf(type)) {
      Headroom.require(3L * cell.length);
      return cell.toString();
    }
    Object value = value(slot);
    if (value instanceof Number number) {
      if (type.kind() == Type.Kind.INTEGER && !Arithmetic.isFinite(number)) {
        throw new RowError("an integer cannot be " + number);
      }
      return Values.format(type, value);
    } else if (value instanceof List && type.kind() != Type.Kind.ARRAY && !Types.isDynamic(type)) {
      throw RowError.expected("a value of type " + type.name(), value);
    }
    Headroom.require(6 * Footprint.of(value));
    return value == null ? null : Values.format(type, toPostgres(value));
  }

  public static void write(Type type, @Nullable Object slot, Tuple.Builder row) {
    if (slot instanceof Cell cell && cell.isOf(type)) {
      row.add(cell.bytes, cell.offset, cell.length);
    } else {
      row.add(text(type, slot));
    }
  }

  int length() {
    return length;
  }

  int compareText(Cell other) {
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

  private boolean isOf(Type other) {
    return type.equals(other);
  }

  private static @Nullable Object decode(Type type, byte[] bytes, int offset, int length) {
    boolean exact = type.kind() == Type.Kind.INTEGER || type.kind() == Type.Kind.NUMERIC;
    Object number =
        (exact && length <= LONG_DIGITS) ? shortNumber(type, bytes, offset, length) : null;
    if (number != null) {
      return number;
    }
    Headroom.require(3L * length);
    String text = new String(bytes, offset, length, UTF_8);
    Headroom.require(Footprint.toParse(type, text));
    return Types.isString(type) ? text : map(Values.parse(type, text), Cell::fromPostgres);
  }

  // The usual number is read straight from its bytes.
  private static @Nullable Object shortNumber(Type type, byte[] bytes, int offset, int length) {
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
    return type.kind() == Type.Kind.INTEGER ? (Object) signed : BigDecimal.valueOf(signed, scale);
  }

  private static Object fromPostgres(Object value) {
    if (value instanceof OffsetDateTime time) {
      return time.toZonedDateTime();
    } else if (value instanceof Interval interval) {
      Duration time = Duration.of(interval.micros(), ChronoUnit.MICROS);
      return new Span(interval.months(), interval.days(), time);
    } else if (value instanceof BigDecimal number && Math.abs((long) number.scale()) > MAX_SCALE) {
      throw new RowError("a number is out of range");
    }
    return value instanceof UUID || value instanceof byte[]
        ? Values.format(Type.TEXT, value)
        : value;
  }

  private static @Nullable Object toPostgres(Object whole) {
    return map(
        whole,
        value -> {
          if (value instanceof Span span) {
            return span.toInterval();
          }
          Object local = value instanceof ZonedDateTime time ? time.toOffsetDateTime() : value;
          return local instanceof Temporal time ? inMicroseconds(time) : local;
        });
  }

  // The last nanosecond of a day stands for 24:00, or for infinity.
  private static Temporal inMicroseconds(Temporal time) {
    LocalTime clock = time.query(TemporalQueries.localTime());
    return clock == null || clock.equals(LocalTime.MAX)
        ? time
        : time.with(clock.truncatedTo(ChronoUnit.MICROS));
  }

  private static @Nullable Object map(@Nullable Object value, UnaryOperator<Object> scalar) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> map(item, scalar)).toList();
    } else if (value instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> mapped = new LinkedHashMap<>();
      members.forEach((key, member) -> mapped.put(key, map(member, scalar)));
      return mapped;
    }
    return value == null ? null : scalar.apply(value);
  }
}
