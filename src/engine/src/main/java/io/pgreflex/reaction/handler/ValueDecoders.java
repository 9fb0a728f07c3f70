package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Tuple;
import io.pgreflex.reaction.handler.ValueDecoder.InexactValue;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import io.pgreflex.value.Interval;
import io.pgreflex.value.NestedLiterals;
import io.pgreflex.value.ValueText;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Chooses the {@link ValueDecoder} for a column's type and a Java type. */
final class ValueDecoders {
  /** The classes that {@link ValueText#parse} returns, and for which kinds. */
  private static final Map<Class<?>, Set<Kind>> PARSED =
      Map.of(
          Boolean.class, Set.of(Kind.BOOLEAN, Kind.JSON),
          UUID.class, Set.of(Kind.UUID),
          byte[].class, Set.of(Kind.BYTES),
          LocalDate.class, Set.of(Kind.DATE),
          LocalTime.class, Set.of(Kind.TIME),
          OffsetTime.class, Set.of(Kind.TIMETZ),
          LocalDateTime.class, Set.of(Kind.TIMESTAMP),
          OffsetDateTime.class, Set.of(Kind.TIMESTAMPTZ),
          List.class, Set.of(Kind.ARRAY, Kind.JSON),
          Map.class, Set.of(Kind.COMPOSITE, Kind.JSON));

  private ValueDecoders() {}

  /** Returns null if no value of the type can be a {@code target}. */
  static @Nullable ValueDecoder of(ColumnReader column, ColumnType type, Type target) {
    if (target instanceof Class<?> plain) {
      return ofClass(column, type, plain == boolean.class ? Boolean.class : plain);
    }
    if (target instanceof ParameterizedType generic) {
      List<Type> arguments = List.of(generic.getActualTypeArguments());
      if (generic.getRawType() == List.class) {
        return ofList(column, type, arguments.get(0));
      }
      if (generic.getRawType() == Map.class
          && arguments.equals(List.of(String.class, Object.class))) {
        return ofClass(column, type, Map.class);
      }
    }
    return null;
  }

  private static @Nullable ValueDecoder ofClass(
      ColumnReader column, ColumnType type, Class<?> target) {
    Kind kind = type.kind();
    if (target == String.class) {
      return text -> text;
    } else if (target == Object.class || PARSED.getOrDefault(target, Set.of()).contains(kind)) {
      return text -> parse(type, text, target);
    } else if (target == Instant.class && kind == Kind.TIMESTAMPTZ) {
      return text -> instant(requireNonNull(parse(type, text, OffsetDateTime.class)));
    } else if (target == Duration.class && kind == Kind.INTERVAL) {
      return text -> duration(requireNonNull(parse(type, text, Interval.class)));
    } else if (target == Period.class && kind == Kind.INTERVAL) {
      return text -> period(requireNonNull(parse(type, text, Interval.class)));
    } else if (target.isEnum() && kind == Kind.TEXT) {
      return text -> constant(target, text);
    } else if (target.isRecord() && kind == Kind.COMPOSITE) {
      return ofRecord(column, type, target);
    }
    return ExactNumbers.decoder(kind, target);
  }

  private static ValueDecoder ofRecord(ColumnReader column, ColumnType composite, Class<?> record) {
    var mapper = new RecordMapper(ColumnReader.of(column.label(), composite.fields()), record);
    return text -> {
      List<@Nullable String> fields = NestedLiterals.fields(composite, text);
      InexactValue.unless(fields != null);
      return mapper.map(Tuple.of(requireNonNull(fields).toArray(String[]::new)));
    };
  }

  private static @Nullable ValueDecoder ofList(ColumnReader column, ColumnType type, Type item) {
    if (item == Object.class) {
      return ofClass(column, type, List.class);
    }
    ColumnType element = type.element();
    if (element == null) {
      return null;
    }
    // In a List<List<T>> each item is an array again, one dimension down.
    boolean nested = item instanceof ParameterizedType inner && inner.getRawType() == List.class;
    ValueDecoder items = of(column, nested ? type : element, item);
    if (items == null) {
      return null;
    }
    return text -> {
      List<@Nullable Object> values = new ArrayList<>();
      for (Object part : NestedLiterals.elements(type, text)) {
        InexactValue.unless(nested == (part instanceof List));
        String partText =
            part instanceof List<?> row ? NestedLiterals.array(type, row) : (String) part;
        values.add(partText == null ? null : items.decode(partText));
      }
      return values;
    };
  }

  private static <T> @Nullable T parse(ColumnType type, String text, Class<T> target) {
    Object value = ValueText.parse(type, text);
    InexactValue.unless(value == null || target.isInstance(value));
    return target.cast(value);
  }

  private static Instant instant(OffsetDateTime time) {
    if (time.equals(OffsetDateTime.MAX)) {
      return Instant.MAX;
    }
    return time.equals(OffsetDateTime.MIN) ? Instant.MIN : time.toInstant();
  }

  private static Duration duration(Interval interval) {
    InexactValue.unless(interval.months() == 0);
    return Duration.ofDays(interval.days()).plus(interval.micros(), ChronoUnit.MICROS);
  }

  private static Period period(Interval interval) {
    InexactValue.unless(interval.micros() == 0);
    return Period.of(0, interval.months(), interval.days()).normalized();
  }

  /** The label {@code on hold} is the constant of that exact name, or else {@code ON_HOLD}. */
  private static Object constant(Class<?> type, String label) {
    String folded = label.replace(' ', '_').replace('-', '_');
    Object match = null;
    for (Object constant : type.getEnumConstants()) {
      String name = ((Enum<?>) constant).name();
      if (name.equals(label) || (match == null && name.equalsIgnoreCase(folded))) {
        match = constant;
      }
    }
    InexactValue.unless(match != null);
    return requireNonNull(match);
  }
}
