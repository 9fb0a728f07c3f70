package io.pgreflex.reaction.workflow;

import java.util.function.Consumer;

/** One step of a workflow. Any number of sinks may share it. */
interface Step {
  /**
   * @param next the steps that follow, to be called once for each message that is to go on
   * @throws Refusal if this message can never get through
   */
  void apply(WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next);

  /**
   * Whether it does no more than reshape the message and {@link StepConnection#send} statements.
   * Such a step can be undone and repeated, and need not wait for the server.
   */
  default boolean isPipelined() {
    return true;
  }
}
