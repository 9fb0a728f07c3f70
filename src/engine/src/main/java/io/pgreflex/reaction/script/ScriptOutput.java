package io.pgreflex.reaction.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import org.jboss.logging.Logger;
import org.jboss.logging.Logger.Level;

/** Copies a script's output to the log, line by line. */
final class ScriptOutput {
  private static final Logger LOG = Logger.getLogger("io.pgreflex.script");
  // A longer line is logged in pieces, so that output without line breaks cannot fill the memory.
  private static final int MAX_LINE = 16_384;

  private ScriptOutput() {}

  static void follow(Process process, String reaction) {
    follow(process.inputReader(UTF_8), Level.INFO, reaction);
    follow(process.errorReader(UTF_8), Level.WARN, reaction);
  }

  private static void follow(Reader output, Level level, String reaction) {
    Thread thread = new Thread(() -> copy(output, level, reaction), "pgreflex-script-" + reaction);
    thread.setDaemon(true);
    thread.start();
  }

  private static void copy(Reader output, Level level, String reaction) {
    StringBuilder line = new StringBuilder();
    try (output) {
      int next;
      do {
        next = output.read();
        boolean ended = next == '\n' || next < 0;
        if (!ended) {
          line.append((char) next);
        }
        if (ended ? !line.isEmpty() : line.length() == MAX_LINE) {
          LOG.log(level, reaction + ": " + line);
          line.setLength(0);
        }
      } while (next >= 0);
    } catch (IOException e) {
      LOG.debugf(e, "The output of reaction %s was cut off", reaction);
    }
  }
}
