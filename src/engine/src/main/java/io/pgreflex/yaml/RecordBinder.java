package io.pgreflex.yaml;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.api.FileOnly;
import io.pgreflex.fault.BadSetting;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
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
public final class RecordBinder {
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
      SettingsKey key = SettingsKey.of(component);
      Object value = value(key, section);
      complete &= value != null || key.isNullable();
      values.add(value);
    }
    return complete ? section.attempt(() -> construct(type, values.toArray())) : null;
  }

  /** The record's {@code of(String)}, which lets it be written as one value. */
  public static Optional<Function<String, Object>> shorthand(Class<?> type) {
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

  /** The type's {@code template(Object)}, which takes a tree from {@link ValueBinder}. */
  public static Optional<Function<Object, Object>> template(Class<?> type) {
    return factory(type, "template", Object.class);
  }

  private static <T> Optional<Function<T, Object>> factory(
      Class<?> type, String name, Class<T> from) {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name)
          && List.of(method.getParameterTypes()).equals(List.of(from))) {
        method.setAccessible(true);
        return Optional.of(given -> call(() -> method.invoke(null, given)));
      }
    }
    return Optional.empty();
  }

  private static @Nullable Object value(SettingsKey key, ConfigSection section) {
    Class<?> type = key.field().getType();
    if (type == ConfigFolder.class) {
      return section.folder();
    }
    if (key.has(JsonIgnore.class)) {
      return null;
    }
    if (key.has(JsonUnwrapped.class)) {
      return bind(type, section);
    }
    if (section.isFromApi()
        && key.has(FileOnly.class)
        && key.spellings().stream().anyMatch(section::has)) {
      throw new BadSetting("The key " + key.name() + " cannot be set through the API.");
    }
    Object value = section.take(key.spellings(), key.type(), key.isRequired());
    if (value != null || key.isRequired() || key.isNullable()) {
      return value;
    }
    return type == List.class ? List.of() : Map.of();
  }

  private static Object construct(Class<?> type, @Nullable Object[] values) {
    var components = Stream.of(type.getRecordComponents());
    Class<?>[] types = components.map(RecordComponent::getType).toArray(Class<?>[]::new);
    Constructor<?> canonical = call(() -> type.getDeclaredConstructor(types));
    canonical.setAccessible(true);
    try {
      return call(() -> canonical.newInstance(values));
    } catch (IllegalArgumentException refusal) {
      // A user's record cannot throw BadSetting, which is not in the API.
      throw new BadSetting(String.valueOf(refusal.getMessage()));
    }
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
