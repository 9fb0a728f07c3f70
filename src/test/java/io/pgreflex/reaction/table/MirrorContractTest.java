package io.pgreflex.reaction.table;

import io.pgreflex.testkit.ReactionContract;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

class MirrorContractTest extends ReactionContract {
  @BeforeEach
  void createTable() {
    rig.target.sql("CREATE TABLE items (id int PRIMARY KEY, seq serial)");
  }

  @Override
  protected String keys() {
    return "kind: postgres-table, dsn: '${TARGET}'";
  }

  @Override
  protected List<Integer> seen() {
    return rig.target.rows("SELECT id FROM items ORDER BY seq").stream()
        .map(Integer::valueOf)
        .toList();
  }
}
