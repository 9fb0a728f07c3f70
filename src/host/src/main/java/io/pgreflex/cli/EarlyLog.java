package io.pgreflex.cli;

import io.quarkus.bootstrap.logging.InitialConfigurator;
import java.util.function.Supplier;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jboss.logmanager.formatters.PatternFormatter;

/** The log until Quarkus boots, if it ever does: warnings only, as plain sentences. */
final class EarlyLog {
  private EarlyLog() {}

  static <T> T silently(Supplier<T> work) {
    Logger root = Logger.getLogger("");
    root.setLevel(Level.OFF);
    try {
      return work.get();
    } finally {
      root.setLevel(Level.WARNING);
    }
  }

  static void toStandardError() {
    Handler console = new ConsoleHandler();
    console.setFormatter(new PatternFormatter("%s%n"));
    console.setLevel(Level.WARNING);
    InitialConfigurator.DELAYED_HANDLER.setHandlers(new Handler[] {console});
    Logger.getLogger("").setLevel(Level.WARNING);
  }
}
