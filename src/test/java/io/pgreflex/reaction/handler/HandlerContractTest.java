package io.pgreflex.reaction.handler;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.testkit.ReactionContract;

class HandlerContractTest extends ReactionContract {
  @Override
  protected String keys() {
    rig.bean("noting", (ChangeHandler) change -> receive(change.row().getInt("id"), change.id()));
    return "kind: handler, handler: noting";
  }
}
