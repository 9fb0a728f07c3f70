package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.Subscription;
import io.vertx.core.Context;
import java.util.List;

/**
 * Takes the place of a stored reaction that has become wrong, say for want of a variable. It is
 * always down, so its events wait in its backlog. Were it left out, they would be lost.
 */
record StandIn(Fault problem) implements Reaction, ReactionSettings {
  static Blueprint.Follower follower(Definition shown, Fault problem) {
    var subscription = Subscription.of(shown.id(), shown.ids("queries"), shown.ids("sources"));
    StandIn standIn = new StandIn(problem);
    return new Blueprint.Follower(subscription, standIn, standIn);
  }

  @Override
  public Reaction create(Context context) {
    return this;
  }

  @Override
  public Sink open(Claim claim) {
    throw problem;
  }

  @Override
  public List<Fault> diagnose() {
    return List.of(problem);
  }
}
