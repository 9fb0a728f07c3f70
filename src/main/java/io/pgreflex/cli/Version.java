package io.pgreflex.cli;

import java.util.ResourceBundle;
import picocli.CommandLine.IVersionProvider;

/** The version that the build wrote into the jar. */
final class Version implements IVersionProvider {
  static String number() {
    return ResourceBundle.getBundle("io.pgreflex.build").getString("version");
  }

  @Override
  public String[] getVersion() {
    return new String[] {"pgreflex " + number()};
  }
}
