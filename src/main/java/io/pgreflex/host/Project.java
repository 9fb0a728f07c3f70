package io.pgreflex.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.quarkus.qute.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A user's own Quarkus project, which holds their handlers and depends on pgreflex. */
public final class Project {
  private static final List<String> FILES =
      List.of(
          ".gitignore",
          "README.md",
          "pom.xml",
          "pgreflex.yaml",
          "src/main/java/app/Announcer.java",
          "src/test/java/app/AnnouncerTest.java");

  private Project() {}

  /** Writes a new project, and installs pgreflex in the local Maven repository for it. */
  public static void create(Path folder) {
    for (String name : FILES) {
      if (Files.exists(folder.resolve(name))) {
        throw new Fault(
            Fault.Kind.CONFIG, folder.resolve(name) + " already exists.", "Name a new folder.");
      }
    }
    try {
      Files.createDirectories(folder);
      // First, so that a failure leaves nothing in the way of another try.
      new Maven(folder)
          .run(
              "org.apache.maven.plugins:maven-install-plugin:3.1.4:install-file",
              "-Dfile=" + Build.jar());
      Engine engine = Engine.builder().addDefaults().build();
      for (String name : FILES) {
        String text =
            engine
                .parse(template(name))
                .data("artifact", artifactId(folder))
                .data("version", Build.version())
                .data("quarkus", Build.quarkusVersion())
                .render();
        Files.createDirectories(requireNonNull(folder.resolve(name).getParent()));
        Files.writeString(folder.resolve(name), text);
      }
    } catch (IOException e) {
      throw new Fault(
          Fault.Kind.SETUP,
          "Cannot write to " + folder + ".",
          "Name a folder that you may write to.");
    }
  }

  /** The nearest Maven project above a config, if that one depends on pgreflex. */
  static Optional<Path> around(Path config) {
    return Stream.iterate(config.getParent(), Objects::nonNull, Path::getParent)
        .filter(folder -> Files.exists(folder.resolve("pom.xml")))
        .findFirst()
        .filter(Project::dependsOnUs);
  }

  private static boolean dependsOnUs(Path folder) {
    try {
      String pom = Files.readString(folder.resolve("pom.xml"), StandardCharsets.ISO_8859_1);
      return Pattern.compile("<dependency>\\s*<groupId>io\\.pgreflex<").matcher(pom).find();
    } catch (IOException e) {
      return false;
    }
  }

  private static String artifactId(Path folder) {
    String name = String.valueOf(folder.toAbsolutePath().normalize().getFileName());
    return name.matches("\\w[\\w.-]*") ? name : "handlers";
  }

  private static String template(String name) throws IOException {
    String resource = "/io/pgreflex/project/" + Path.of(name).getFileName() + ".qute";
    try (InputStream text = requireNonNull(Project.class.getResourceAsStream(resource))) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }
}
