package io.pgreflex.reaction.storedproc;

import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.Rig;
import java.util.List;

class StoredProcContractTest extends ReactionContract {
  @Override
  protected String keys() {
    return "kind: storedproc-postgres, dsn: '${TARGET}', defaultTemplate: " + Rig.RECORD;
  }

  @Override
  protected List<Integer> seen() {
    return rig.target.rows("SELECT id FROM calls ORDER BY seq").stream()
        .map(Integer::valueOf)
        .toList();
  }
}
