package io.pgreflex.cli;

import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jboss.logmanager.formatters.PatternFormatter;

/** The log of a command that does not boot Quarkus: warnings only, as plain sentences. */
final class Warnings {
  private Warnings() {}

  static void toStandardError() {
    Logger root = Logger.getLogger("");
    Stream.of(root.getHandlers()).forEach(root::removeHandler);
    Handler console = new ConsoleHandler();
    console.setFormatter(new PatternFormatter("%s%n"));
    root.addHandler(console);
    root.setLevel(Level.WARNING);
  }
}
