package io.pgreflex.cli;

import picocli.CommandLine.IVersionProvider;

final class VersionProvider implements IVersionProvider {
  @Override
  public String[] getVersion() {
    return new String[] {"pgreflex " + BuildInfo.version()};
  }
}
