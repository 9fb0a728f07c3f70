package io.pgreflex.reaction.workflow;

import io.pgreflex.postgres.ConnectionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A step that works on a database. Unless transacted, it runs outside any transaction. */
record DatabaseStep(ConnectionSettings database, boolean transacted, Work work) implements Step {
  /** The step's operation, which is given the connection to its database. */
  interface Work {
    void apply(WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next);

    default boolean isPipelined() {
      return true;
    }
  }

  @Override
  public void apply(
      WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next) {
    StepConnection connection = resources.connection(database);
    if (transacted) {
      work.apply(message, connection, next);
    } else {
      List<WorkflowMessage> results = new ArrayList<>();
      connection.untransacted(() -> work.apply(message, connection, results::add));
      results.forEach(next);
    }
  }

  @Override
  public boolean isPipelined() {
    return transacted && work.isPipelined();
  }
}
