package io.pgreflex.host.config;

import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Each {@code kind} that a config may name, with the record that holds its keys. */
public final class Kinds {
  private static final List<Class<?>> RECORDS =
      ServiceLoader.load(KindProvider.class, Kinds.class.getClassLoader()).stream()
          .<Class<?>>map(provider -> provider.type().getEnclosingClass())
          .toList();

  private Kinds() {}

  static Map<String, Class<? extends SourceSettings>> sources() {
    return implementing(SourceSettings.class);
  }

  static Map<String, Class<? extends ReactionSettings>> reactions() {
    return implementing(ReactionSettings.class);
  }

  private static <T> Map<String, Class<? extends T>> implementing(Class<T> contract) {
    Map<String, Class<? extends T>> kinds = new TreeMap<>();
    RECORDS.stream()
        .filter(contract::isAssignableFrom)
        .forEach(
            type ->
                kinds.put(type.getAnnotation(KindName.class).value(), type.asSubclass(contract)));
    return kinds;
  }

  /** Whether a kind of source or reaction has the keys of a connection. */
  public static boolean takesConnection(boolean isSource, String kind) {
    Class<?> type = (isSource ? sources() : reactions()).get(kind);
    return type != null
        && Stream.of(type.getRecordComponents())
            .anyMatch(part -> part.getType() == ConnectionSettings.class);
  }
}
