package io.pgreflex.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.Interval;
import io.pgreflex.value.NestedJson;
import io.pgreflex.value.ValueText;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values as Debezium's PostgreSQL connector writes them by default. */
record DebeziumValues(FormatSettings.Decimals decimals) implements NestedJson.ValueWriter {
  private static final long INFINITY_MILLIS = 9_223_372_036_825_200_000L;
  private static final long MINUS_INFINITY_MILLIS = -9_223_372_036_832_400_000L;
  private static final int WKB_POINT_BYTES = 21;
  private static final int MAX_DIGITS = 6;
  private static final long DAY_MICROS = 86_400_000_000L;
  private static final long MONTH_MICROS = DAY_MICROS * 1461 / 48;
  // Indexed by the number of fractional digits.
  private static final List<DateTimeFormatter> ZONED =
      IntStream.rangeClosed(0, MAX_DIGITS)
          .mapToObj(digits -> digits == 0 ? "" : "." + "S".repeat(digits))
          .map(fraction -> "uuuu-MM-dd'T'HH:mm:ss" + fraction + "XXXXX")
          .map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ROOT))
          .toList();

  @Override
  public void write(JsonGenerator out, ColumnType type, @Nullable String text) throws IOException {
    if (text == null) {
      out.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN, INTEGER -> ExactJson.writeColumn(out, type, text);
      case FLOAT -> writeFloat(out, type, text);
      case TEXT -> writeText(out, type, text);
      case JSON, UUID, COMPOSITE -> out.writeString(text);
      case ARRAY -> NestedJson.array(out, type, text, this);
      default -> writeParsed(out, type, text);
    }
  }

  /** Floats are written as Java prints them, since the bytes of a key decide its partition. */
  private static void writeFloat(JsonGenerator out, ColumnType type, String text)
      throws IOException {
    if (type.name().equals("real")) {
      out.writeNumber(Float.parseFloat(text));
    } else {
      out.writeNumber(Double.parseDouble(text));
    }
  }

  /** Some types are text to pgreflex, but have a special form in Debezium. */
  private void writeText(JsonGenerator out, ColumnType type, String text) throws IOException {
    if (type.name().equals("money")) {
      writeDecimal(out, ValueText.money(text), true);
    } else if (type.name().equals("bit(1)") || type.name().equals("bit varying(1)")) {
      out.writeBoolean(text.equals("1"));
    } else if (type.name().startsWith("bit")) {
      writeBits(out, text);
    } else if (type.name().equals("point")) {
      writePoint(out, text);
    } else {
      out.writeString(text);
    }
  }

  /** Little-endian, without the zeros at the high end. */
  private static void writeBits(JsonGenerator out, String text) throws IOException {
    BitSet bits = new BitSet();
    for (int i = 0; i < text.length(); i++) {
      bits.set(i, text.charAt(text.length() - 1 - i) == '1');
    }
    out.writeBinary(bits.toByteArray());
  }

  private static void writePoint(JsonGenerator out, String text) throws IOException {
    int comma = text.indexOf(',');
    double x = Double.parseDouble(text.substring(1, comma));
    double y = Double.parseDouble(text.substring(comma + 1, text.length() - 1));
    // Well-known binary: 1 for little-endian, then 1 for a point.
    ByteBuffer wkb = ByteBuffer.allocate(WKB_POINT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    wkb.put((byte) 1).putInt(1).putDouble(x).putDouble(y);
    out.writeStartObject();
    out.writeNumberField("x", x);
    out.writeNumberField("y", y);
    out.writeBinaryField("wkb", wkb.array());
    out.writeNullField("srid");
    out.writeEndObject();
  }

  private void writeParsed(JsonGenerator out, ColumnType type, String text) throws IOException {
    Object value = ValueText.parse(type, text);
    boolean infinite = text.endsWith("infinity");
    if (value instanceof BigDecimal number) {
      writeNumeric(out, type, number);
    } else if (value instanceof byte[] bytes) {
      out.writeBinary(bytes);
    } else if (value instanceof LocalDateTime && infinite) {
      writeInfinity(out, type, text.startsWith("-"));
    } else if (infinite) {
      out.writeString(text);
    } else if (value instanceof LocalDateTime time) {
      long seconds = time.toEpochSecond(ZoneOffset.UTC);
      writeMicros(out, type, seconds * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND));
    } else if (value instanceof LocalDate date) {
      out.writeNumber(date.toEpochDay());
    } else if (value instanceof LocalTime time) {
      // Rounding up makes 24:00, which is LocalTime.MAX, a whole day.
      writeMicros(out, type, (time.toNanoOfDay() + 1) / 1000);
    } else if (value instanceof OffsetDateTime time) {
      out.writeString(ZONED.get(digits(type)).format(time));
    } else if (value instanceof OffsetTime time) {
      out.writeString(
          DateTimeFormatter.ISO_OFFSET_TIME.format(time.withOffsetSameInstant(ZoneOffset.UTC)));
    } else if (value instanceof Interval interval) {
      out.writeNumber(
          interval.months() * MONTH_MICROS + interval.days() * DAY_MICROS + interval.micros());
    } else {
      out.writeString(text);
    }
  }

  private void writeNumeric(JsonGenerator out, ColumnType type, BigDecimal number)
      throws IOException {
    String name = type.name();
    int comma = name.indexOf(',');
    if (comma < 0) {
      writeDecimal(out, number, false);
    } else {
      // A negative scale does not show in the text.
      int scale = Integer.parseInt(name, comma + 1, name.length() - 1, 10);
      writeDecimal(out, number.setScale(scale, RoundingMode.HALF_UP), true);
    }
  }

  private void writeDecimal(JsonGenerator out, BigDecimal number, boolean fixedScale)
      throws IOException {
    switch (decimals) {
      case STRING -> out.writeString(number.toPlainString());
      case DOUBLE -> out.writeNumber(number.doubleValue());
      case PRECISE -> {
        if (fixedScale) {
          out.writeBinary(number.unscaledValue().toByteArray());
        } else {
          BigDecimal trimmed = number.stripTrailingZeros();
          trimmed = trimmed.setScale(Math.max(0, trimmed.scale()));
          out.writeStartObject();
          out.writeNumberField("scale", trimmed.scale());
          out.writeBinaryField("value", trimmed.unscaledValue().toByteArray());
          out.writeEndObject();
        }
      }
    }
  }

  private static void writeInfinity(JsonGenerator out, ColumnType type, boolean negative)
      throws IOException {
    if (countsMillis(type)) {
      out.writeNumber(negative ? MINUS_INFINITY_MILLIS : INFINITY_MILLIS);
    } else {
      out.writeNumber(negative ? Long.MIN_VALUE : Long.MAX_VALUE);
    }
  }

  private static void writeMicros(JsonGenerator out, ColumnType type, long micros)
      throws IOException {
    out.writeNumber(countsMillis(type) ? Math.floorDiv(micros, 1000) : micros);
  }

  private static boolean countsMillis(ColumnType type) {
    return digits(type) <= 3;
  }

  /** The fractional digits that a time's type declares. */
  private static int digits(ColumnType type) {
    int open = type.name().indexOf('(');
    return open < 0 ? MAX_DIGITS : type.name().charAt(open + 1) - '0';
  }
}
