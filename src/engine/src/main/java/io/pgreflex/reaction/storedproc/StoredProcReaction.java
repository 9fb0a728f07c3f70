package io.pgreflex.reaction.storedproc;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.reaction.TargetDatabase;
import java.util.List;

/** Calls the user's procedures. */
record StoredProcReaction(
    String id, TargetDatabase target, ProcedureCalls calls, boolean atLeastOnce)
    implements Reaction {
  @Override
  public Sink open(CheckpointOwner owner) {
    calls.routes().warnOfUnusedRoutes();
    if (atLeastOnce) {
      return target.open(id, connection -> new AutocommitSink(connection, resolved(connection)));
    }
    return target.open(owner, this::resolved);
  }

  @Override
  public Guarantee guarantee() {
    return atLeastOnce ? Guarantee.AT_LEAST_ONCE : Guarantee.EXACTLY_ONCE;
  }

  @Override
  public void check(Relation followed) {
    calls.routes().templates(followed).forEach(template -> template.check(followed));
  }

  @Override
  public List<Fault> diagnose() {
    return target.diagnose(session -> calls.unresolved(session, target.limits()));
  }

  @Override
  public void forget(String source, String origin) {
    target.forget(source, id, origin);
  }

  @Override
  public boolean backfillsByDefault() {
    return true;
  }

  /** Reports a missing procedure at the start, rather than at the first delete weeks later. */
  private ProcedureCalls resolved(TargetConnection connection) {
    List<Fault> faults = calls.unresolved(connection.session(), target.limits());
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
    return calls;
  }
}
