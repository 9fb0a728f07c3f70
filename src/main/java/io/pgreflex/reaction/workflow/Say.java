package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** The step {@code log}. */
record Say(String workflow, Logger.Level level, Expression text) implements Step {
  private static final Logger LOG = Logger.getLogger("io.pgreflex.workflow");

  @Override
  public void apply(Exchange message, Tools tools, Consumer<Exchange> next) {
    String line = requireNonNullElse(Bodies.text(text.evaluate(message)), "");
    tools.awaitEarlierSteps();
    // A message must not be able to forge a line of the log.
    LOG.logf(
        level, "%s: %s", workflow, line.replace("\n", "\\n").replaceAll("[\\p{Cc}&&[^\\t]]", "?"));
    next.accept(message);
  }

  @Override
  public boolean isPipelined() {
    return false;
  }
}
