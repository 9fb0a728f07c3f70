package io.pgreflex.reaction.handler;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

class HandlerContractTest extends ReactionContract {
  private final List<Integer> seen = new CopyOnWriteArrayList<>();

  @Override
  protected String keys() {
    rig.bean("noting", (ChangeHandler) change -> seen.add(change.row().getInt("id")));
    return "kind: handler, handler: noting";
  }

  @Override
  protected List<Integer> seen() {
    return seen;
  }
}
