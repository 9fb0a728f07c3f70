package io.pgreflex.nativeimage;

import io.pgreflex.testkit.Unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What GraalVM would be told, worked out on the package's own jars and nothing else. */
class InventoryIT {
  @Test
  void everyClassIsFoundAndLinksAndThoseWithEventLoopsWaitForRunTime() throws IOException {
    List<Path> jars;
    try (Stream<Path> files = Files.walk(Path.of("target/quarkus-app"))) {
      jars = files.filter(file -> file.toString().endsWith(".jar")).toList();
    }
    URL[] urls = jars.stream().map(jar -> Unchecked.get(jar.toUri()::toURL)).toArray(URL[]::new);
    try (var loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
      List<Class<?>> classes = Inventory.classes(jars, loader);

      // Asking for the members fails if one of them names a class that the package lacks.
      assertThat(classes.stream().flatMap(type -> Stream.of(type.getDeclaredMethods())))
          .isNotEmpty();
      assertThat(classes.stream().map(Class::getName))
          .contains(
              "io.pgreflex.cli.PauseCommand$Resume",
              "io.pgreflex.source.postgres.PostgresSourceSettings")
          .doesNotContain(Inventory.class.getName());
      assertThat(classes.stream().filter(Inventory::holdsLiveState).map(Class::getSimpleName))
          .contains("Takeover", "Loop")
          .doesNotContain("Lifecycle", "Lifecycle_Bean");
    }
  }
}
