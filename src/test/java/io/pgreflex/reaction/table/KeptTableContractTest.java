package io.pgreflex.reaction.table;

import io.pgreflex.pipeline.Reaction;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

class KeptTableContractTest extends ReactionContract {
  @BeforeEach
  void createTable() {
    rig.target.sql("CREATE TABLE items (id int PRIMARY KEY, seq serial)");
  }

  @Override
  protected String keys() {
    return "kind: postgres-table, dsn: '%s'".formatted(faults.relayTo(rig.target));
  }

  @Override
  protected List<Arrival> arrivals() {
    return rowsOf("items");
  }

  @Override
  protected Reaction.Guarantee guarantee() {
    return Reaction.Guarantee.EXACTLY_ONCE;
  }
}
