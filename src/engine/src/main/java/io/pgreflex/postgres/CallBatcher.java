package io.pgreflex.postgres;

import io.pgreflex.event.Tuple;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Adds CALLs to a batch so that the server uses a generic plan. By itself it plans every CALL
 * again, as a CALL has no cost to compare. That saves about a microsecond a call.
 *
 * <p>A CALL is planned when it is bound, and its procedure's statements when it is executed. So a
 * group is bound under {@code force_generic_plan} and executed under the usual setting, and the
 * procedures run as they always do. In return a bad value fails before the calls ahead of it have
 * run, so {@link StatementBatch#completed} does not tell which call had it.
 */
public final class CallBatcher {
  // Each subtransaction in a procedure looks through all the open portals, so they are few.
  private static final List<byte[]> PORTALS =
      IntStream.range(0, 32).mapToObj(i -> StatementBatch.name("pgreflex" + i)).toList();

  private final StatementBatch batch;
  private int bound;

  /** The batch must be within a transaction. */
  public CallBatcher(StatementBatch batch) {
    this.batch = batch;
  }

  /** Only for a CALL: a query would take its snapshot too early. */
  public void add(String call, Tuple parameters) {
    if (bound == 0) {
      batch.add("SET LOCAL plan_cache_mode = force_generic_plan");
    }
    batch.bindRow(PORTALS.get(bound++), call, parameters);
    if (bound == PORTALS.size()) {
      execute();
    }
  }

  /** Must come before anything else is added to the batch. */
  public void execute() {
    if (bound > 0) {
      batch.add("SET LOCAL plan_cache_mode TO DEFAULT");
      PORTALS.subList(0, bound).forEach(portal -> batch.execute(portal).close('P', portal));
      bound = 0;
    }
  }
}
