package io.pgreflex.reaction.storedproc;

import io.pgreflex.pipeline.Reaction;
import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.TestHost;
import java.util.List;

class StoredProcContractTest extends ReactionContract {
  @Override
  protected String keys() {
    return "kind: storedproc-postgres, dsn: '%s', defaultTemplate: %s"
        .formatted(faults.relayTo(rig.target), TestHost.RECORD);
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
