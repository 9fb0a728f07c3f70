package io.pgreflex.reaction.workflow;

import io.pgreflex.testkit.ReactionContract;
import java.util.List;

class WorkflowContractTest extends ReactionContract {
  @Override
  protected String keys() {
    return """
    kind: workflow, steps: [{setBody: {id: '${body.id}'}}, {to: 'postgres://calls/insert?dsn=${TARGET}'}]""";
  }

  @Override
  protected List<Integer> seen() {
    return rig.target.rows("SELECT id FROM calls ORDER BY seq").stream()
        .map(Integer::valueOf)
        .toList();
  }
}
