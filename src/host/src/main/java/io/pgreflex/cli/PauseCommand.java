package io.pgreflex.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "pause", description = "Holds a source, a query or a reaction. Nothing is lost.")
class PauseCommand extends AdminCommand implements Runnable {
  @Command(name = "resume", description = "Lets what was paused catch up and go on.")
  static final class Resume extends PauseCommand {}

  @Parameters(paramLabel = "ID", description = "The id of a source, a query or a reaction.")
  private String id = "";

  @Override
  public void run() {
    boolean paused = !(this instanceof Resume);
    admin().setPaused(id, paused).forEach(out()::println);
  }
}
