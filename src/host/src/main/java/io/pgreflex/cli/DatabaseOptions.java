package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.ReplicationAdmin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose one source's database, as a mixin. */
final class DatabaseOptions {
  @Mixin private ConfigOption config;

  @Option(
      names = "--source",
      paramLabel = "ID",
      description = "Whose database, if there are several sources.")
  private @Nullable String source;

  ReplicationAdmin open() {
    return Admin.withStored(config.loadFile()).replication(source);
  }
}
