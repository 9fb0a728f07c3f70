package io.pgreflex.nativeimage;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeClassInitialization;
import org.graalvm.nativeimage.hosted.RuntimeReflection;

/**
 * Registers by rule rather than by name, so that a new record or command needs nothing here. The
 * jar's native-image.properties turns it on, in a user's project too.
 */
public final class Registration implements Feature {
  /** Picocli finds their factories by name, and a page's template their properties. */
  private static final List<Class<?>> VALUES =
      List.of(
          Path.class,
          Paths.class,
          String.class,
          Duration.class,
          Instant.class,
          OffsetDateTime.class);

  private List<Class<?>> own = List.of();

  @Override
  public void duringSetup(DuringSetupAccess access) {
    own = Inventory.classes(access.getApplicationClassPath(), access.getApplicationClassLoader());
    // Quarkus initialises every other class while it builds.
    own.stream()
        .filter(Inventory::holdsLiveState)
        .forEach(RuntimeClassInitialization::initializeAtRunTime);
  }

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    // Settings, commands, JSON and the values of templates are all read by reflection.
    own.forEach(Registration::everything);
    everything(access.findClassByName("picocli.CommandLine$AutoHelpMixin"));
    VALUES.forEach(Registration::publicMethods);
    // Any record that a handler's code names may be given to Row.as.
    access.registerSubtypeReachabilityHandler((during, type) -> row(type), Record.class);
  }

  private static void everything(Class<?> type) {
    publicMethods(type);
    RuntimeReflection.registerAllDeclaredFields(type);
    RuntimeReflection.registerAllDeclaredMethods(type);
    RuntimeReflection.register(type.getDeclaredFields());
    RuntimeReflection.register(type.getDeclaredMethods());
    RuntimeReflection.register(type.getDeclaredConstructors());
    row(type);
  }

  private static void publicMethods(Class<?> type) {
    RuntimeReflection.register(type);
    RuntimeReflection.registerAllMethods(type);
    RuntimeReflection.register(type.getMethods());
  }

  private static void row(Class<?> type) {
    boolean ofTheJdk = type.getModule().isNamed();
    if (type.isRecord() && !ofTheJdk) {
      RuntimeReflection.register(type);
      RuntimeReflection.registerAllRecordComponents(type);
      RuntimeReflection.register(type.getDeclaredConstructors());
      RuntimeReflection.register(
          Stream.of(type.getRecordComponents())
              .map(RecordComponent::getAccessor)
              .toArray(Method[]::new));
    }
  }
}
