package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.value.ExactJson;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** The step {@code log}. */
record LogStep(String workflow, Logger.Level level, MessageExpression text) implements Step {
  private static final Logger LOG = Logger.getLogger("io.pgreflex.workflow");

  @Override
  public void apply(
      WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next) {
    String line = requireNonNullElse(ExactJson.plainText(text.evaluate(message)), "");
    resources.awaitEarlierSteps();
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
