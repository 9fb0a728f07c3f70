package io.pgreflex.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.quarkus.qute.Engine;
import io.quarkus.qute.Template;
import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;

/** A user's own Quarkus project, which holds their handlers and depends on pgreflex. */
final class UserProject {
  private static final List<String> TEMPLATES =
      List.of(
          ".gitignore",
          "README.md",
          "pom.xml",
          "pgreflex.yaml",
          "src/main/java/app/Announcer.java",
          "src/test/java/app/AnnouncerTest.java");

  /** The very files that pgreflex itself is launched and shipped with. */
  private static final List<String> COPIES =
      List.of("pgreflex", "deploy/Dockerfile", "deploy/Dockerfile.native", "deploy/rehearse.sh");

  private UserProject() {}

  /** Writes a new project, and installs pgreflex in the local Maven repository for it. */
  static void create(Path folder) {
    for (String name : Stream.concat(TEMPLATES.stream(), COPIES.stream()).toList()) {
      if (Files.exists(folder.resolve(name))) {
        throw Fault.config(folder.resolve(name) + " already exists.", "Name a new folder.");
      }
    }
    try {
      Files.createDirectories(folder);
      // First, so that a failure leaves nothing in the way of another try.
      ModuleInstaller.install();
      for (String name : TEMPLATES) {
        String text =
            template(String.valueOf(Path.of(name).getFileName()))
                .data("artifact", artifactId(folder))
                .data("version", BuildInfo.version())
                .data("quarkus", BuildInfo.quarkusVersion())
                .render();
        FileUtils.write(folder.resolve(name).toFile(), text, UTF_8);
      }
      for (String name : COPIES) {
        FileUtils.copyURLToFile(resource(name), folder.resolve(name).toFile());
      }
      folder.resolve("pgreflex").toFile().setExecutable(true, false);
    } catch (IOException e) {
      throw Fault.setup("Cannot write to " + folder + ".", "Name a folder that you may write to.");
    }
  }

  /** The nearest Maven project above a config, if that one depends on pgreflex. */
  static Optional<Path> around(Path config) {
    return Stream.iterate(config.getParent(), Objects::nonNull, Path::getParent)
        .filter(folder -> Files.exists(folder.resolve("pom.xml")))
        .findFirst()
        .filter(UserProject::dependsOnUs);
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

  static Template template(String name) throws IOException {
    String text = IOUtils.toString(resource(name + ".qute"), UTF_8);
    return Engine.builder().addDefaults().build().parse(text);
  }

  static URL resource(String name) {
    return requireNonNull(UserProject.class.getResource("/io/pgreflex/project/" + name));
  }
}
