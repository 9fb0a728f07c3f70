package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import java.io.PrintWriter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that works on a config through {@link Admin}. */
abstract class AdminCommand {
  @Spec CommandSpec spec;
  @Mixin ConfigOption config;

  Admin admin() {
    return Admin.withStored(config.loadFile());
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
