package io.pgreflex.nativeimage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The classes of pgreflex, read from the jars themselves, so that no list has to be kept. */
final class Inventory {
  private static final List<Class<?>> LIVE = List.of(Executor.class, Random.class, Thread.class);

  private Inventory() {}

  /** Loads them, and initialises none. */
  static List<Class<?>> classes(List<Path> classPath, ClassLoader loader) {
    return classPath.stream()
        .filter(Files::isRegularFile)
        .flatMap(jar -> entries(jar).stream())
        .filter(name -> name.matches("io/pgreflex/(?!nativeimage/)[^-]+\\.class"))
        .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
        .distinct()
        .<Class<?>>map(name -> load(name, loader))
        .toList();
  }

  /** Whether a static field holds threads or randomness, which must not be made at build time. */
  static boolean holdsLiveState(Class<?> type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> Modifier.isStatic(field.getModifiers()))
        .map(Field::getType)
        .anyMatch(
            held ->
                held.getName().startsWith("io.vertx.")
                    || LIVE.stream().anyMatch(live -> live.isAssignableFrom(held)));
  }

  private static List<String> entries(Path jar) {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Class<?> load(String name, ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      throw new LinkageError(name, e);
    }
  }
}
