package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/**
 * Runs the steps for one message at a time. A failed message's statements are rolled back.
 *
 * @param commits whether each message is durable when its steps end, or only with the checkpoint
 */
record StepSink(CompiledSteps steps, StepResources resources, boolean commits) implements Sink {
  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    resources.connections().forEach(StepConnection::forgetTables);
    for (int i = 0; i < events.size(); i++) {
      try {
        steps.run(events.get(i), resources);
        resources.connections().forEach(StepConnection::commit);
      } catch (UnfitMessage e) {
        resources.connections().forEach(StepConnection::rollback);
        throw Rejection.passOver(i, e.getMessage());
      } catch (Fault e) {
        Fault failure = StepConnection.explain(e);
        if (!Rejection.mayExplain(failure)) {
          throw commits && i > 0 ? new PartialWrite(events.get(i), failure) : failure;
        }
        resources.connections().forEach(StepConnection::rollback);
        throw Rejection.of(i, failure);
      }
    }
  }

  @Override
  public void close() {
    resources.close();
  }
}
