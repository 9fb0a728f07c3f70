package io.pgreflex.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "acknowledge", description = "Stops showing that a reaction has missed changes.")
final class AcknowledgeCommand extends AdminCommand implements Runnable {
  @Parameters(paramLabel = "ID", description = "The id of the reaction.")
  private String id = "";

  @Override
  public void run() {
    admin().acknowledge(id).forEach(out()::println);
  }
}
