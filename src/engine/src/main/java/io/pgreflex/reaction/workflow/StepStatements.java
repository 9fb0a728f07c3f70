package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import java.util.List;

/** Turns messages into statements that are sent together, for steps that need no results. */
final class StepStatements implements EventStatements {
  private final CompiledSteps steps;
  private final StepConnection connection;
  private final StepResources resources;

  StepStatements(CompiledSteps steps, StepConnection connection) {
    this.steps = steps;
    this.connection = connection;
    this.resources = new StepResources(database -> connection);
  }

  /** Looks up the tables now, since the catalog cannot be queried in the middle of a batch. */
  @Override
  public void prepare(List<Event> events) {
    connection.forgetTables();
    for (DatabaseStep step : steps.databaseSteps().toList()) {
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
