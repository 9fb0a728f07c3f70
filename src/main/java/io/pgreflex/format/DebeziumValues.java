package io.pgreflex.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.Interval;
import io.pgreflex.value.Json;
import io.pgreflex.value.Nested;
import io.pgreflex.value.Type;
import io.pgreflex.value.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Values as Debezium's PostgreSQL connector writes them by default. */
record DebeziumValues(FormatSettings.Decimals decimals) implements Keys.Spelling {
  private static final long INFINITY = 9_223_372_036_825_200_000L;
  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;
  private static final long DAY_MICROS = 86_400_000_000L;
  private static final long MONTH_MICROS = DAY_MICROS * 1461 / 48;
  private static final DateTimeFormatter ZONED =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 6, 6, true)
          .appendOffsetId()
          .toFormatter(Locale.ROOT);

  @Override
  public void write(JsonGenerator out, Type type, @Nullable String text) throws IOException {
    if (text == null) {
      out.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN, INTEGER, FLOAT -> Json.writeColumn(out, type, text);
      case TEXT, JSON, UUID, COMPOSITE -> out.writeString(text);
      case ARRAY -> Nested.array(out, type, text, this::write);
      default -> writeParsed(out, type, text);
    }
  }

  private void writeParsed(JsonGenerator out, Type type, String text) throws IOException {
    Object value = Values.parse(type, text);
    boolean infinite = text.endsWith("infinity");
    if (value instanceof BigDecimal number) {
      writeDecimal(out, type, number, text);
    } else if (value instanceof byte[] bytes) {
      out.writeBinary(bytes);
    } else if (value instanceof LocalDateTime && infinite) {
      out.writeNumber(text.startsWith("-") ? MINUS_INFINITY : INFINITY);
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
      out.writeString(ZONED.format(time));
    } else if (value instanceof OffsetTime time) {
      out.writeString(
          DateTimeFormatter.ISO_OFFSET_TIME.format(time.withOffsetSameInstant(ZoneOffset.UTC)));
    } else if (value instanceof Interval span) {
      out.writeNumber(span.months() * MONTH_MICROS + span.days() * DAY_MICROS + span.micros());
    } else {
      out.writeString(text);
    }
  }

  private void writeDecimal(JsonGenerator out, Type type, BigDecimal number, String text)
      throws IOException {
    switch (decimals) {
      case STRING -> out.writeString(text);
      case DOUBLE -> out.writeNumber(number.doubleValue());
      case PRECISE -> {
        byte[] unscaled = number.unscaledValue().toByteArray();
        if (type.name().contains("(")) {
          out.writeBinary(unscaled);
        } else {
          out.writeStartObject();
          out.writeNumberField("scale", number.scale());
          out.writeBinaryField("value", unscaled);
          out.writeEndObject();
        }
      }
    }
  }

  /** A column of up to three fractional digits counts in milliseconds. */
  private static void writeMicros(JsonGenerator out, Type type, long micros) throws IOException {
    int open = type.name().indexOf('(');
    boolean coarse = open >= 0 && type.name().charAt(open + 1) <= '3';
    out.writeNumber(coarse ? Math.floorDiv(micros, 1000) : micros);
  }
}
