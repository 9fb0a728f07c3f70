package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.quarkus.runtime.ImageMode;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ResourceBundle;

/** What this copy of pgreflex was built as. */
public final class BuildInfo {
  private static final ResourceBundle FACTS = ResourceBundle.getBundle("io.pgreflex.build");

  private BuildInfo() {}

  public static String version() {
    return FACTS.getString("version");
  }

  static String quarkusVersion() {
    return FACTS.getString("quarkus");
  }

  /** The library that holds this class, with its pom inside. */
  static Path jar() {
    if (ImageMode.current().isNativeImage()) {
      throw new Fault(
          Fault.Kind.SETUP,
          "A native executable holds no library for a project to depend on.",
          "Run init from the release archive or a checkout.");
    }
    try {
      return Path.of(BuildInfo.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
