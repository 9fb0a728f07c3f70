package io.pgreflex.cli;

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
}
