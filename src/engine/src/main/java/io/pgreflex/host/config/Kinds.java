package io.pgreflex.host.config;

import io.pgreflex.api.ReactionKind;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.yaml.SettingsKey;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the kinds of sources and reactions with {@link ServiceLoader}. */
public final class Kinds {
  private static volatile @Nullable Kinds last;

  private final ClassLoader loader;
  private final Map<String, KnownKind> sources = new TreeMap<>();
  private final Map<String, KnownKind> reactions = new TreeMap<>();

  private Kinds(ClassLoader loader) {
    this.loader = loader;
    try {
      ServiceLoader.load(KindProvider.class, loader).stream()
          .forEach(provider -> addBuiltIn(provider.type().getEnclosingClass()));
      ServiceLoader.load(ReactionKind.class, loader).forEach(this::addCustom);
    } catch (ServiceConfigurationError e) {
      throw Fault.config(
          "A kind cannot be loaded: " + e.getMessage(),
          "META-INF/services must name a public class with a public constructor without parameters.");
    }
  }

  /** By name, in alphabetical order. */
  public static Map<String, KnownKind> sources() {
    return Collections.unmodifiableMap(current().sources);
  }

  public static Map<String, KnownKind> reactions() {
    return Collections.unmodifiableMap(current().reactions);
  }

  /** In dev mode the user's classes have a loader of their own, which each restart replaces. */
  private static Kinds current() {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    ClassLoader loader = seesTheEngine(context) ? context : Kinds.class.getClassLoader();
    Kinds kinds = last;
    if (kinds == null || !kinds.loader.equals(loader)) {
      kinds = new Kinds(loader);
      last = kinds;
    }
    return kinds;
  }

  private static boolean seesTheEngine(@Nullable ClassLoader loader) {
    try {
      return loader != null && loader.loadClass(Kinds.class.getName()) == Kinds.class;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private void addBuiltIn(Class<?> settings) {
    String name = settings.getAnnotation(KindName.class).value();
    add(
        SourceSettings.class.isAssignableFrom(settings) ? sources : reactions,
        new KnownKind(name, settings.asSubclass(Record.class), null));
  }

  private void addCustom(ReactionKind<?> custom) {
    KnownKind kind = new KnownKind(custom.name(), custom.settings(), custom);
    if (!kind.name().matches("[a-z][a-z0-9-]*")) {
      throw refusal(kind, "has a name that is not of lower-case letters, digits and dashes");
    }
    Set<String> reserved = new HashSet<>(Set.of("kind", "renamedFrom", "connection"));
    SettingsKey.allOf(ReactionOptions.class).forEach(key -> reserved.add(key.name()));
    for (SettingsKey key : kind.keys()) {
      if (reserved.contains(key.name())) {
        throw refusal(kind, "declares the key " + key.name() + ", which is reserved");
      }
    }
    add(reactions, kind);
  }

  private static void add(Map<String, KnownKind> kinds, KnownKind kind) {
    if (kinds.putIfAbsent(kind.name(), kind) != null) {
      throw refusal(kind, "has the name of another kind");
    }
  }

  private static Fault refusal(KnownKind kind, String problem) {
    return Fault.config(
        "The kind %s (%s) %s.".formatted(kind.name(), kind.settings().getName(), problem),
        "Rename it.");
  }
}
