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
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** A user's own Quarkus project, which holds their handlers and depends on pgreflex. */
final class UserProject {
  /** What a new project holds. */
  enum Style {
    APPLICATION(
        "README.md src/main/java/app/Billing.java src/test/java/app/BillingTest.java src/main/resources/application.properties"
            + " src/main/resources/db/migration/V1__orders.sql src/main/resources/db/sample/R__sample.sql",
        ""),
    HOST(
        "README.md pgreflex.yaml src/main/java/app/Announcer.java src/test/java/app/AnnouncerTest.java",
        "pgreflex deploy/Dockerfile deploy/Dockerfile.native deploy/rehearse.sh");

    private final String written;
    private final String copied;

    Style(String written, String copied) {
      this.written = written;
      this.copied = copied;
    }

    /** By each file, the name of its template. */
    Map<String, String> templates() {
      Map<String, String> templates =
          new HashMap<>(Map.of(".gitignore", ".gitignore", "pom.xml", "pom.xml"));
      for (String file : StringUtils.split(written)) {
        templates.put(file, name().toLowerCase(Locale.ROOT) + "/" + Path.of(file).getFileName());
      }
      return templates;
    }

    /** The very files that pgreflex itself is launched and shipped with. */
    List<String> copies() {
      return List.of(StringUtils.split(copied));
    }
  }

  private UserProject() {}

  /** Writes a new project, and installs pgreflex in the local Maven repository for it. */
  static void create(Path folder, Style style) {
    for (String name :
        Stream.concat(style.templates().keySet().stream().sorted(), style.copies().stream())
            .toList()) {
      if (Files.exists(folder.resolve(name))) {
        throw Fault.config(folder.resolve(name) + " already exists.", "Name a new folder.");
      }
    }
    try {
      Files.createDirectories(folder);
      // First, so that a failure leaves nothing in the way of another try.
      ModuleInstaller.install();
      for (var file : style.templates().entrySet()) {
        String text =
            template(file.getValue())
                .data("host", style == Style.HOST)
                .data("artifact", artifactId(folder))
                .data("version", BuildInfo.version())
                .data("quarkus", BuildInfo.quarkusVersion())
                .render();
        FileUtils.write(folder.resolve(file.getKey()).toFile(), text, UTF_8);
      }
      for (String name : style.copies()) {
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
