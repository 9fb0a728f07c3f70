package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/**
 * Takes one message at a time through the steps. What a failed one did to a database is undone.
 *
 * @param commits whether each message is durable when its steps end, or only with the checkpoint
 */
record StepSink(CompiledSteps steps, StepResources tools, boolean commits) implements Sink {
  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    tools.links().forEach(StepConnection::forgetTables);
    for (int i = 0; i < events.size(); i++) {
      try {
        steps.run(events.get(i), tools);
        tools.links().forEach(StepConnection::commit);
      } catch (UnfitMessage e) {
        tools.links().forEach(StepConnection::rollback);
        throw Rejection.passOver(i, e.getMessage());
      } catch (Fault e) {
        Fault failure = StepConnection.explain(e);
        if (!Rejection.mayExplain(failure)) {
          throw commits && i > 0 ? new PartialWrite(events.get(i), failure) : failure;
        }
        tools.links().forEach(StepConnection::rollback);
        throw Rejection.of(i, failure);
      }
    }
  }

  @Override
  public void close() {
    tools.close();
  }
}
