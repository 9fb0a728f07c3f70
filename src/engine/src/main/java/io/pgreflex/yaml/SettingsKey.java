package io.pgreflex.yaml;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.api.Secret;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/** A key of a config, as a component of a settings record declares it. */
public record SettingsKey(RecordComponent component, Field field) {
  static SettingsKey of(RecordComponent component) {
    try {
      return new SettingsKey(
          component, component.getDeclaringRecord().getDeclaredField(component.getName()));
    } catch (NoSuchFieldException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** The keys of a record, with those of the records that it unwraps. */
  public static List<SettingsKey> allOf(Class<?> record) {
    return Stream.of(record.getRecordComponents())
        .map(SettingsKey::of)
        .filter(key -> key.type() != ConfigFolder.class && !key.has(JsonIgnore.class))
        .flatMap(
            key ->
                key.has(JsonUnwrapped.class) ? allOf(key.field.getType()).stream() : Stream.of(key))
        .toList();
  }

  /** Whether a path of keys and list indexes leads from a record through a {@link Secret}. */
  public static boolean isSecret(Class<?> record, List<String> path) {
    return allOf(record).stream()
        .filter(key -> key.spellings().contains(path.get(0)))
        .anyMatch(key -> key.has(Secret.class) || isSecretBelow(key.type(), path));
  }

  private static boolean isSecretBelow(Type type, List<String> path) {
    List<String> rest = path.subList(1, path.size());
    if (rest.isEmpty()) {
      return false;
    }
    return type instanceof ParameterizedType collection
        ? isSecretBelow(elementType(collection), rest)
        : type instanceof Class<?> nested && nested.isRecord() && isSecret(nested, rest);
  }

  /** The text of each value that is marked {@link Secret} in these settings, at any depth. */
  public static Stream<String> secretsIn(@Nullable Object value, boolean secret) {
    if (value instanceof Map<?, ?> map) {
      return secretsIn(map.values(), secret);
    } else if (value instanceof Collection<?> items) {
      return items.stream().flatMap(item -> secretsIn(item, secret));
    } else if (value instanceof Record settings) {
      return Stream.of(settings.getClass().getRecordComponents())
          .map(SettingsKey::of)
          .flatMap(key -> secretsIn(key.valueIn(settings), secret || key.has(Secret.class)));
    }
    return secret && value != null ? Stream.of(value.toString()) : Stream.empty();
  }

  private @Nullable Object valueIn(Record settings) {
    return Failable.get(() -> FieldUtils.readField(field, settings, true));
  }

  /** The type of a list's items, or of a map's values. */
  public static Type elementType(ParameterizedType collection) {
    Type[] arguments = collection.getActualTypeArguments();
    return arguments[arguments.length - 1];
  }

  /** The constants of an enum, as a config writes them. */
  public static List<String> choices(Class<?> type) {
    return Stream.of(type.getEnumConstants())
        .map(constant -> ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-'))
        .toList();
  }

  public String name() {
    return component.getName();
  }

  /** The name, and then any aliases. */
  public List<String> spellings() {
    Stream<String> aliases =
        annotation(JsonAlias.class).stream().flatMap(a -> Stream.of(a.value()));
    return Stream.concat(Stream.of(name()), aliases).toList();
  }

  public Type type() {
    return component.getGenericType();
  }

  public boolean isRequired() {
    return !isNullable() && field.getType() != List.class && field.getType() != Map.class;
  }

  boolean isNullable() {
    return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  public boolean has(Class<? extends Annotation> type) {
    return annotation(type).isPresent();
  }

  /** The compiler puts Jackson's annotations on the field, and ours on the component. */
  public <A extends Annotation> Optional<A> annotation(Class<A> type) {
    return Optional.ofNullable(component.getAnnotation(type))
        .or(() -> Optional.ofNullable(field.getAnnotation(type)));
  }
}
