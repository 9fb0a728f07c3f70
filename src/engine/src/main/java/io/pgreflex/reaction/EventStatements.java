package io.pgreflex.reaction;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;

/** Turns events into the statements of one sink. */
public interface EventStatements {
  /** No statement can be built for an event, so it is not retried. */
  final class Unwritable extends Exception {
    private static final long serialVersionUID = 1L;

    public Unwritable(String reason) {
      super(reason, null, false, false);
    }

    public Rejection at(int index) {
      return Rejection.passOver(index, requireNonNull(getMessage()));
    }
  }

  /** Makes the target ready for these events, in its transaction but outside any savepoint. */
  default void prepare(List<Event> events) {}

  /** Called when the work of {@link #prepare} has been rolled back. */
  default void forgetPrepared() {}

  /** Adds the statements for one event, which may be none. */
  void add(StatementBatch batch, Event event) throws Unwritable;

  /** Whether {@link #addAll} is faster for these events than adding each. */
  default boolean canAddAll(List<Event> events) {
    return false;
  }

  /**
   * Has the effect of adding each event. If it fails, they are added one by one to find the cause.
   */
  default void addAll(StatementBatch batch, List<Event> events) throws Unwritable {
    for (Event event : events) {
      add(batch, event);
    }
  }

  /**
   * Called when statements have failed and been undone. It throws if the events are not the cause.
   *
   * @return whether {@link #addAll} now has another way, which may succeed
   */
  default boolean learnFrom(Fault failure) {
    return false;
  }

  /** Adds a remedy to a failure that is not the fault of an event. */
  default Fault explain(Fault cause) {
    if (!cause.sqlState().equals("2D000")) {
      return cause;
    }
    return new Fault(
        FailureCode.BAD_SETUP,
        "The procedure runs COMMIT or ROLLBACK itself, so it cannot be applied exactly once: "
            + cause.problem(),
        "Take that out of the procedure, or set atLeastOnce: true on the reaction and make the"
            + " procedure safe to repeat.",
        cause.sqlState());
  }
}
