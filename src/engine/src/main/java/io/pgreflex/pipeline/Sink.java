package io.pgreflex.pipeline;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import java.util.List;

/**
 * An open reaction. One thread at a time calls it, never an event loop, and an interrupt must end
 * any wait.
 *
 * <p>Any exception but a {@link Rejection} is an outage: the sink is closed, and all since the last
 * commit is written again to a new one, for as long as it takes. A {@link PartialWrite} spares what
 * is done.
 */
public interface Sink extends AutoCloseable {
  /**
   * Applies events in order. With a concurrency of 1 they are whole transactions, less the events
   * that are parked; see {@link EventBatch#endOfTransaction}.
   *
   * @param more whether the last transaction is too large for memory and goes on in the next call,
   *     which may bring no events
   * @throws Rejection if an event itself fails. The sink must stay usable
   */
  void write(List<Event> events, boolean more) throws Rejection;

  /**
   * Applies a net change; see {@link Reaction#takesNetChanges}.
   *
   * @return false if any event fails. The changes that it stands for are then written instead, so
   *     an exactly-once sink must override this to undo all of it
   */
  default boolean tryWrite(List<Event> net, boolean more) {
    try {
      write(net, more);
      return true;
    } catch (Rejection e) {
      return false;
    } catch (PartialWrite e) {
      // A part of a net change is no position in the stream.
      throw e.outage();
    }
  }

  /**
   * Makes all that was written durable. Once this returns, the source may forget those events. An
   * exactly-once sink stores {@code mark}, in place of any of the same scope, atomically with them.
   */
  default void commit(CheckpointMark mark) {}

  /**
   * Undoes all since the last commit and frees the target's locks. The sink stays usable. One that
   * is at least once does nothing.
   */
  default void rollback() {}

  /** Called between transactions while no event comes. It throws if the target has lost commits. */
  default void verify() {}

  /** The marks that an exactly-once target held when it was opened, from all of its sinks. */
  default List<CheckpointMark> marks() {
    return List.of();
  }

  /** Whether an exactly-once target has a checkpoint of this reaction under another lineage. */
  default boolean hasOtherLineage() {
    return false;
  }

  /** Drops what was not committed. It does not throw. */
  @Override
  default void close() {}
}
