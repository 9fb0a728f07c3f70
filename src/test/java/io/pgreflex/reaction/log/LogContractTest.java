package io.pgreflex.reaction.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.api.Outage;
import io.pgreflex.testkit.ReactionContract;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It replaces standard output.")
class LogContractTest extends ReactionContract {
  private final PrintStream original = System.out;

  @Override
  protected String keys() {
    System.setOut(new Target());
    return "kind: log, defaultTemplate: {added: '{{after.id}} {{event_id}}'}";
  }

  @AfterEach
  void restoreOutput() {
    System.setOut(original);
  }

  /** Takes what the reaction writes, and passes on all else. */
  private final class Target extends PrintStream {
    private boolean failed;

    Target() {
      super(original);
    }

    @Override
    public void writeBytes(byte[] lines) {
      try {
        new String(lines, UTF_8)
            .lines()
            .map(line -> line.split(" ", 2))
            .forEach(line -> receive(Integer.parseInt(line[0]), line[1]));
      } catch (Outage e) {
        failed = true;
      }
    }

    @Override
    public boolean checkError() {
      boolean once = failed;
      failed = false;
      return once;
    }
  }
}
