package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Flight;
import io.pgreflex.reaction.Statements;
import java.util.List;

/** Turns messages into statements that are sent together, for steps that need no answers. */
final class StepStatements implements Statements {
  private final Steps steps;
  private final Link link;
  private final Tools tools;

  StepStatements(Steps steps, Link link) {
    this.steps = steps;
    this.link = link;
    this.tools = new Tools(database -> link);
  }

  /** The catalog cannot be asked once statements are under way. */
  @Override
  public void prepare(List<Event> events) {
    link.forgetTables();
    for (Producer step : steps.producers().toList()) {
      if (step.work() instanceof RowWrite write) {
        link.table(write.table());
      }
    }
  }

  @Override
  public void add(Flight flight, Event event) throws Unwritable {
    try {
      steps.run(event, tools);
      link.moveTo(flight);
    } catch (Refusal | Fault e) {
      link.rollback();
      throw new Unwritable(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public Fault explain(Fault failure) {
    return Link.explain(failure);
  }
}
