package io.pgreflex.quarkus.deployment;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.FieldInfo;
import org.jboss.jandex.IndexView;

/** Chooses classes by rule rather than by name, so that a new record or kind needs nothing here. */
record NativeImageRules(IndexView index) {
  private static final Pattern LIVE_TYPE =
      Pattern.compile("io\\.vertx\\..*|java\\..*(Executor|ExecutorService|Random|Thread)");

  private static final List<String> OF_LIBRARIES =
      List.of(
          "io.smallrye.faulttolerance.standalone.StandaloneSpi$LazyDependenciesHolder",
          "io.vertx.pgclient.impl.codec.StartupMessage");

  /** Our settings, commands and JSON, and any record, since a handler may give it to Row.as. */
  List<String> reflective() {
    // The extension's beans need none, and some of them cannot be linked without another extension.
    return names(
        type ->
            (isOurs(type) || type.isRecord())
                && !type.name().toString().startsWith("io.pgreflex.quarkus."));
  }

  /**
   * The classes whose static fields hold threads, buffers or randomness, which the build must not
   * make.
   */
  List<String> withLiveState() {
    List<String> ours =
        names(type -> isOurs(type) && type.fields().stream().anyMatch(NativeImageRules::isLive));
    return Stream.concat(ours.stream(), OF_LIBRARIES.stream()).toList();
  }

  /** Our interfaces that have a file in META-INF/services. */
  List<String> services() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return names(
        type ->
            isOurs(type)
                && type.isInterface()
                && loader.getResource("META-INF/services/" + type.name()) != null);
  }

  private List<String> names(Predicate<ClassInfo> rule) {
    return index.getKnownClasses().stream()
        .filter(rule)
        .map(type -> type.name().toString())
        .toList();
  }

  private static boolean isOurs(ClassInfo type) {
    return type.name().toString().startsWith("io.pgreflex.");
  }

  private static boolean isLive(FieldInfo field) {
    return Modifier.isStatic(field.flags())
        && LIVE_TYPE.matcher(field.type().name().toString()).matches();
  }
}
