package io.pgreflex.reaction.workflow;

import java.util.function.Consumer;

/** One step of a workflow. Steps are thread-safe, so sinks share them. */
interface Step {
  /**
   * @param next the following steps, to be called once for each message that continues
   * @throws UnfitMessage if the step can never process this message
   */
  void apply(WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next);

  /**
   * Whether the step only changes the message and {@link StepConnection#send}s statements. Such a
   * step can be undone and repeated, and need not wait for the server.
   */
  default boolean isPipelined() {
    return true;
  }
}
