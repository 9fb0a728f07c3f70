package io.pgreflex.host;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A stored reaction. If it cannot handle what it follows, then it alone is down, whereas one of the
 * file keeps its whole source from starting.
 */
final class Contained implements Reaction {
  private final Reaction reaction;
  private final Map<Long, Fault> misfits = new ConcurrentHashMap<>();

  private Contained(Reaction reaction) {
    this.reaction = reaction;
  }

  static Blueprint.Follower of(Blueprint.Follower follower) {
    return new Blueprint.Follower(
        follower.subscription(), follower.settings(), new Contained(follower.reaction()));
  }

  @Override
  public void check(Relation followed) {
    try {
      reaction.check(followed);
      misfits.remove(followed.tableKey());
    } catch (Fault e) {
      misfits.put(followed.tableKey(), e);
    }
  }

  @Override
  public Sink open(Claim claim) {
    Optional<Fault> misfit = misfits.values().stream().findAny();
    if (misfit.isPresent()) {
      throw misfit.get();
    }
    return reaction.open(claim);
  }

  @Override
  public Guarantee guarantee() {
    return reaction.guarantee();
  }

  @Override
  public List<Fault> diagnose() {
    return Stream.concat(misfits.values().stream(), reaction.diagnose().stream()).toList();
  }

  @Override
  public void forget(String source) {
    reaction.forget(source);
  }

  @Override
  public boolean mirrors() {
    return reaction.mirrors();
  }

  @Override
  public boolean backfillsByDefault() {
    return reaction.backfillsByDefault();
  }
}
