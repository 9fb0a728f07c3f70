package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.quarkus.runtime.ImageMode;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** Installs pgreflex's modules in the user's Maven repository, since no public one has them. */
final class ModuleInstaller {
  // The build puts these into the jar of the stock host, beside their parent's pom.
  private static final List<String> MODULES =
      List.of(
          "api",
          "engine",
          "kafka",
          "valkey",
          "quarkus",
          "quarkus-deployment",
          "console",
          "console-deployment");

  private ModuleInstaller() {}

  static void install() throws IOException {
    if (ImageMode.current().isNativeImage()) {
      throw Fault.setup(
          "A native executable holds no library for a project to depend on.",
          "Run init from the release archive or a checkout.");
    }
    Path folder = Files.createTempDirectory("pgreflex-");
    try {
      Map<String, URL> files = new LinkedHashMap<>();
      URL parent = UserProject.resource("pom.xml");
      files.put("parent.pom", parent);
      files.put("pgreflex.jar", ((JarURLConnection) parent.openConnection()).getJarFileURL());
      MODULES.forEach(
          name ->
              files.put(name + ".jar", UserProject.resource("modules/pgreflex-" + name + ".jar")));
      for (var file : files.entrySet()) {
        FileUtils.copyURLToFile(file.getValue(), folder.resolve(file.getKey()).toFile());
      }
      Files.writeString(
          folder.resolve("pom.xml"),
          UserProject.template("install.xml").data("files", files.keySet()).render());
      new MavenCommand(folder).run("validate");
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }
}
