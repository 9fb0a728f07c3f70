package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Sink;
import io.vertx.core.Context;
import java.util.List;

/**
 * Takes the place of a stored reaction that has become wrong, say for want of a variable. The
 * stand-in is always down, so the events wait in its backlog and none is lost.
 */
record BrokenReaction(Fault problem) implements Reaction, ReactionSettings {
  static HostConfig.ConfiguredReaction inPlaceOf(Definition shown, Fault problem) {
    var options = ReactionOptions.of(shown.id(), shown.ids("queries"), shown.ids("sources"));
    BrokenReaction standIn = new BrokenReaction(problem);
    return new HostConfig.ConfiguredReaction(options, standIn, standIn);
  }

  @Override
  public Reaction create(Context context) {
    return this;
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    throw problem;
  }

  @Override
  public List<Fault> diagnose() {
    return List.of(problem);
  }
}
