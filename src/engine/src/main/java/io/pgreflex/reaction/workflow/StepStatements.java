package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import java.util.List;

/** Turns messages into statements that are sent together, for steps that need no answers. */
final class StepStatements implements EventStatements {
  private final CompiledSteps steps;
  private final StepConnection connection;
  private final StepResources resources;

  StepStatements(CompiledSteps steps, StepConnection connection) {
    this.steps = steps;
    this.connection = connection;
    this.resources = new StepResources(database -> connection);
  }

  /** The catalog cannot be asked once statements are under way. */
  @Override
  public void prepare(List<Event> events) {
    connection.forgetTables();
    for (DatabaseStep step : steps.producers().toList()) {
      if (step.work() instanceof RowWriteStep write) {
        connection.table(write.table());
      }
    }
  }

  @Override
  public void add(StatementBatch batch, Event event) throws Unwritable {
    try {
      steps.run(event, resources);
      connection.moveTo(batch);
    } catch (UnfitMessage | Fault e) {
      connection.rollback();
      throw new Unwritable(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public Fault explain(Fault failure) {
    return StepConnection.explain(failure);
  }
}
