package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.netty.buffer.ByteBuf;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateStorage;
import io.pgreflex.value.ColumnType;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes whatever a slot can hold to the disk, and reads it back as an equal value of the same
 * class.
 */
public final class ValueCodec {
  private static final JsonMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();
  private static final int NULL = -1;

  private record Form<T>(
      Class<T> type, BiConsumer<T, ByteBuf> writer, Function<ByteBuf, T> reader) {
    void write(Object value, ByteBuf out) {
      writer.accept(type.cast(value), out);
    }
  }

  private final List<ColumnType> types = new ArrayList<>();
  // A value starts with the index of its form. The usual ones come first.
  private final List<Form<?>> forms =
      List.of(
          new Form<>(Object[].class, this::writeSlots, this::readSlots),
          new Form<>(
              byte[].class,
              (bytes, out) -> writeBytes(bytes, 0, bytes.length, out),
              ValueCodec::readBytes),
          new Form<>(Long.class, (number, out) -> out.writeLong(number), ByteBuf::readLong),
          new Form<>(TextValue.class, this::writeText, this::readText),
          new Form<>(
              RowId.class,
              (id, out) -> out.writeLong(id.high()).writeLong(id.low()),
              in -> new RowId(in.readLong(), in.readLong())),
          new Form<>(String.class, ValueCodec::writeString, ValueCodec::readString),
          new Form<>(
              BigDecimal.class,
              this::writeDecimal,
              in -> new BigDecimal(new BigInteger(readBytes(in)), in.readInt())),
          new Form<>(Boolean.class, (truth, out) -> out.writeBoolean(truth), ByteBuf::readBoolean),
          new Form<>(Double.class, (number, out) -> out.writeDouble(number), ByteBuf::readDouble),
          new Form<>(
              KeyedValue.class,
              (keyed, out) -> {
                write(keyed.key(), out);
                write(keyed.value(), out);
              },
              in -> new KeyedValue(requireNonNull(read(in)), read(in))),
          new Form<>(
              Instant.class,
              (time, out) -> out.writeLong(time.getEpochSecond()).writeInt(time.getNano()),
              in -> Instant.ofEpochSecond(in.readLong(), in.readInt())),
          new Form<>(
              LocalDate.class,
              (day, out) -> out.writeLong(day.toEpochDay()),
              in -> LocalDate.ofEpochDay(in.readLong())),
          new Form<>(
              LocalDateTime.class,
              (time, out) ->
                  out.writeLong(time.toLocalDate().toEpochDay())
                      .writeLong(time.toLocalTime().toNanoOfDay()),
              in ->
                  LocalDate.ofEpochDay(in.readLong()).atTime(LocalTime.ofNanoOfDay(in.readLong()))),
          new Form<>(
              List.class,
              (items, out) -> writeSlots(items.toArray(), out),
              in -> Arrays.asList(readSlots(in))),
          new Form<>(Map.class, this::writeMap, this::readMap),
          new Form<>(
              CypherDuration.class,
              ValueCodec::writeDuration,
              in ->
                  new CypherDuration(
                      in.readLong(),
                      in.readLong(),
                      Duration.ofSeconds(in.readLong(), in.readInt()))),
          new Form<>(ZonedDateTime.class, this::writeZoned, this::readZoned),
          asText(LocalTime.class, LocalTime::parse),
          asText(OffsetTime.class, OffsetTime::parse));

  public ValueCodec(StateStorage storage) {
    storage.keep(out -> writeString(JSON.valueToTree(types).toString(), out), this::readTypes);
  }

  public void write(@Nullable Object value, ByteBuf out) {
    if (value == null) {
      out.writeByte(NULL);
      return;
    }
    for (int i = 0; i < forms.size(); i++) {
      if (forms.get(i).type.isInstance(value)) {
        forms.get(i).write(value, out.writeByte(i));
        return;
      }
    }
    throw new IllegalStateException("A slot holds a " + value.getClass());
  }

  public @Nullable Object read(ByteBuf in) {
    int form = in.readByte();
    return form == NULL ? null : forms.get(form).reader.apply(in);
  }

  private void writeSlots(@Nullable Object[] slots, ByteBuf out) {
    out.writeInt(slots.length);
    for (Object slot : slots) {
      write(slot, out);
    }
  }

  private @Nullable Object[] readSlots(ByteBuf in) {
    @Nullable Object[] slots = new Object[in.readInt()];
    for (int i = 0; i < slots.length; i++) {
      slots[i] = read(in);
    }
    return slots;
  }

  private void writeText(TextValue text, ByteBuf out) {
    if (!types.contains(text.type())) {
      types.add(text.type());
    }
    writeBytes(
        text.bytes(), text.offset(), text.length(), out.writeShort(types.indexOf(text.type())));
  }

  private TextValue readText(ByteBuf in) {
    ColumnType type = types.get(in.readUnsignedShort());
    byte[] bytes = readBytes(in);
    return new TextValue(type, bytes, 0, bytes.length);
  }

  private void readTypes(ByteBuf in) {
    try {
      Collections.addAll(types, JSON.readValue(readString(in), ColumnType[].class));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeDecimal(BigDecimal number, ByteBuf out) {
    byte[] digits = number.unscaledValue().toByteArray();
    writeBytes(digits, 0, digits.length, out);
    out.writeInt(number.scale());
  }

  private static void writeDuration(CypherDuration length, ByteBuf out) {
    Duration time = length.time();
    out.writeLong(length.months()).writeLong(length.days()).writeLong(time.getSeconds());
    out.writeInt(time.getNano());
  }

  private void writeZoned(ZonedDateTime time, ByteBuf out) {
    write(time.toLocalDateTime(), out);
    writeString(time.getZone().getId(), out.writeInt(time.getOffset().getTotalSeconds()));
  }

  private ZonedDateTime readZoned(ByteBuf in) {
    LocalDateTime local = (LocalDateTime) requireNonNull(read(in));
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(in.readInt());
    return ZonedDateTime.ofLocal(local, ZoneId.of(readString(in)), offset);
  }

  private void writeMap(Map<?, ?> members, ByteBuf out) {
    writeSlots(members.keySet().toArray(), out);
    members.values().forEach(member -> write(member, out));
  }

  private Map<?, ?> readMap(ByteBuf in) {
    Map<@Nullable Object, @Nullable Object> members = new LinkedHashMap<>();
    for (Object key : readSlots(in)) {
      members.put(key, read(in));
    }
    return members;
  }

  // Not UTF-8, which would turn every lone surrogate of a JSON string into "?".
  private static void writeString(String text, ByteBuf out) {
    boolean isNarrow = text.chars().allMatch(c -> c <= 0xFF);
    out.writeBoolean(isNarrow).writeInt(text.length());
    if (isNarrow) {
      out.writeCharSequence(text, StandardCharsets.ISO_8859_1);
    } else {
      text.chars().forEach(out::writeChar);
    }
  }

  private static String readString(ByteBuf in) {
    if (in.readBoolean()) {
      return in.readCharSequence(in.readInt(), StandardCharsets.ISO_8859_1).toString();
    }
    return in.readSlice(Character.BYTES * in.readInt()).nioBuffer().asCharBuffer().toString();
  }

  private static void writeBytes(byte[] bytes, int offset, int length, ByteBuf out) {
    out.writeInt(length).writeBytes(bytes, offset, length);
  }

  private static byte[] readBytes(ByteBuf in) {
    byte[] bytes = new byte[in.readInt()];
    in.readBytes(bytes);
    return bytes;
  }

  private static <T> Form<T> asText(Class<T> type, Function<String, T> parser) {
    return new Form<>(
        type,
        (value, out) -> writeString(value.toString(), out),
        in -> parser.apply(readString(in)));
  }
}
