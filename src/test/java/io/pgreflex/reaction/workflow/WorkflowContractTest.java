package io.pgreflex.reaction.workflow;

import io.pgreflex.pipeline.Reaction;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;

class WorkflowContractTest extends ReactionContract {
  @Override
  protected String keys() {
    return """
    kind: workflow, steps: [{setBody: {id: '${body.id}'}}, {to: 'postgres://calls/insert?dsn=%s'}]"""
        .formatted(faults.relayTo(rig.target));
  }

  @Override
  protected List<Arrival> arrivals() {
    return rowsOf("calls");
  }

  @Override
  protected Reaction.Guarantee guarantee() {
    return Reaction.Guarantee.EXACTLY_ONCE;
  }
}
