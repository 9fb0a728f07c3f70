package io.pgreflex.cli;

import io.pgreflex.host.Build;
import picocli.CommandLine.IVersionProvider;

final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() {
    return new String[] {"pgreflex " + Build.version()};
  }
}
