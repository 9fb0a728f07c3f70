package io.pgreflex.host;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ResourceBundle;

/** What this copy of pgreflex was built as. */
public final class Build {
  private static final ResourceBundle FACTS = ResourceBundle.getBundle("io.pgreflex.build");

  private Build() {}

  public static String version() {
    return FACTS.getString("version");
  }

  static String quarkusVersion() {
    return FACTS.getString("quarkus");
  }

  /** The library that holds this class, with its pom inside. */
  static Path jar() {
    try {
      return Path.of(Build.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
