package io.pgreflex.reaction.workflow;

import java.util.function.Consumer;

/** Runs a statement, and leaves the message as it is. */
record ExecuteStep(StepBinding binding) implements DatabaseStep.Work {
  @Override
  public void apply(
      WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next) {
    binding.of(message).forEach(connection::send);
    next.accept(message);
  }
}
