package io.pgreflex.yaml;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds settings records. A component is a key, which is required unless it is nullable, a list or
 * a map. Jackson's annotations give other spellings, shared mappings and ignored keys.
 */
final class RecordBinder {
  private interface Reflective<T> {
    T get() throws ReflectiveOperationException;
  }

  private RecordBinder() {}

  static @Nullable Object bind(Class<?> type, ConfigSection section) {
    Record preset = section.presetOf(type);
    if (preset != null) {
      return preset;
    }
    JsonIgnoreProperties ignored = type.getAnnotation(JsonIgnoreProperties.class);
    if (ignored != null) {
      section.ignore(ignored.value());
    }
    List<@Nullable Object> values = new ArrayList<>();
    boolean complete = true;
    for (RecordComponent component : type.getRecordComponents()) {
      Object value = value(component, section);
      complete &= value != null || isNullable(component);
      values.add(value);
    }
    return complete ? section.attempt(() -> construct(type, values.toArray())) : null;
  }

  /** The record's {@code of(String)}, which lets it be written as one value. */
  static Optional<Function<String, Object>> shorthand(Class<?> type) {
    return factory(type, "of", String.class);
  }

  /** The type's {@code EMPTY}, if empty text means something else than a key that is left out. */
  static @Nullable Object empty(Class<?> type) {
    return Stream.of(type.getFields())
        .filter(field -> field.getName().equals("EMPTY"))
        .findAny()
        .map(field -> call(() -> field.get(null)))
        .orElse(null);
  }

  /** The type's {@code template(Object)}, which takes what {@link TreeBinder} reads. */
  static Optional<Function<Object, Object>> template(Class<?> type) {
    return factory(type, "template", Object.class);
  }

  private static <T> Optional<Function<T, Object>> factory(
      Class<?> type, String name, Class<T> from) {
    return Stream.of(type.getMethods())
        .filter(
            method ->
                method.getName().equals(name)
                    && List.of(method.getParameterTypes()).equals(List.of(from)))
        .findAny()
        .map(
            method -> {
              method.setAccessible(true);
              return given -> call(() -> method.invoke(null, given));
            });
  }

  private static @Nullable Object value(RecordComponent component, ConfigSection section) {
    Field field = call(() -> component.getDeclaringRecord().getDeclaredField(component.getName()));
    if (field.getType() == ConfigFolder.class) {
      return section.folder();
    }
    if (field.isAnnotationPresent(JsonIgnore.class)) {
      return null;
    }
    if (field.isAnnotationPresent(JsonUnwrapped.class)) {
      return bind(field.getType(), section);
    }
    List<String> spellings = new ArrayList<>(List.of(field.getName()));
    JsonAlias aliases = field.getAnnotation(JsonAlias.class);
    if (aliases != null) {
      spellings.addAll(List.of(aliases.value()));
    }
    if (isNullable(component)) {
      return section.take(spellings, field.getGenericType(), false);
    }
    Object empty = Map.of(List.class, List.of(), Map.class, Map.of()).get(field.getType());
    Object value = section.take(spellings, field.getGenericType(), empty == null);
    return value == null ? empty : value;
  }

  private static boolean isNullable(RecordComponent component) {
    return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  private static Object construct(Class<?> type, @Nullable Object[] values) {
    Class<?>[] types =
        Stream.of(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    Constructor<?> canonical = call(() -> type.getDeclaredConstructor(types));
    canonical.setAccessible(true);
    return call(() -> canonical.newInstance(values));
  }

  private static <T> T call(Reflective<T> work) {
    try {
      return work.get();
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
