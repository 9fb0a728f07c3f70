package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Handler;
import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.ApplicationCheckpoint;
import io.pgreflex.reaction.handler.ApplicationDatabase.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Calls a handler within a transaction of its application, which commits with the checkpoint. Many
 * calls share one.
 *
 * <p>JTA has no savepoints. So a call that fails rolls back the whole transaction, and the calls
 * before it are made again.
 */
final class TransactionalSink implements Sink {
  private static final long MAX_KEPT_BYTES = 32 << 20;
  private static final String IN_FAILED_TRANSACTION = "25P02";

  private record Write(List<Event> events, boolean more) {}

  private final ApplicationDatabase database;
  private final ApplicationCheckpoint checkpoint;
  private final AtomicReference<Position> suspectUntil;
  private final CallSettings settings;
  private final Sink calls;
  private final List<Write> kept = new ArrayList<>();
  private long keptBytes;
  private boolean isTooLarge;
  private boolean expectsMore;
  private Position reached = Position.ORIGIN;
  private CheckpointMark committed;
  private volatile @Nullable HandlerTransaction open;

  /**
   * @param suspectUntil before this position, some call has spoilt a transaction without failing.
   *     It outlives the sink
   * @param sinkOf makes the sink that calls a handler
   */
  TransactionalSink(
      ApplicationDatabase database,
      ApplicationCheckpoint checkpoint,
      AtomicReference<Position> suspectUntil,
      CallSettings settings,
      Handler handler,
      Function<Handler, Sink> sinkOf) {
    this.database = database;
    this.checkpoint = checkpoint;
    this.suspectUntil = suspectUntil;
    this.settings = settings;
    committed = checkpoint.ownMark();
    calls = sinkOf.apply(HandlerWrappers.around(handler, this::include));
  }

  @Override
  public List<CheckpointMark> marks() {
    return checkpoint.marks();
  }

  @Override
  public boolean hasOtherLineage() {
    return checkpoint.hasOtherLineage();
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    if (events.isEmpty() && !expectsMore) {
      return;
    }
    HandlerTransaction transaction = transaction();
    try {
      call(transaction, new Write(events, more));
      keep(events, more);
    } catch (Rejection e) {
      abort();
      if (isTooLarge) {
        throw Rejection.ofAll(0, 0, e.getMessage());
      }
      keep(events.subList(0, e.from()), false);
      throw e;
    }
  }

  @Override
  public void commit(CheckpointMark mark) {
    HandlerTransaction transaction = transaction();
    if (expectsMore) {
      repeat(transaction, new Write(List.of(), false));
    }
    try {
      transaction.commit(mark);
    } catch (Fault e) {
      throw e.kind() == Fault.Kind.STALE ? e : suspectEarlierCalls(e).in("The commit failed");
    }
    open = null;
    committed = mark;
    forget();
  }

  @Override
  public void rollback() {
    abort();
    forget();
  }

  @Override
  public void close() {
    calls.close();
    abort();
  }

  /** Begins one if none is open, and writes again what a failure has undone. */
  private HandlerTransaction transaction() {
    HandlerTransaction current = open;
    if (current == null) {
      current = new HandlerTransaction(database, checkpoint, settings, committed);
      open = current;
      for (Write write : kept) {
        repeat(current, write);
      }
    }
    return current;
  }

  private void repeat(HandlerTransaction transaction, Write write) {
    try {
      call(transaction, write);
    } catch (Rejection e) {
      throw Fault.outage("A call that had succeeded has failed when repeated: " + e.getMessage());
    }
  }

  private void call(HandlerTransaction transaction, Write write) throws Rejection {
    if (!write.events.isEmpty()) {
      transaction.checkEachCall(
          write.events.get(0).position().isBefore(requireNonNull(suspectUntil.get())));
      reached = write.events.get(write.events.size() - 1).position().next();
    }
    try {
      calls.write(write.events, write.more);
    } catch (PartialWrite e) {
      throw e.outage();
    } catch (Rejection e) {
      Fault cause = transaction.databaseFailure().orElseThrow(() -> e);
      boolean wasSpoilt = cause.sqlState().equals(IN_FAILED_TRANSACTION);
      if (wasSpoilt && requireNonNull(suspectUntil.get()).isBefore(reached)) {
        throw suspectEarlierCalls(cause);
      } else if (!wasSpoilt && cause.kind() == Fault.Kind.OUTAGE) {
        if (cause.code() == FailureCode.LOCK_CONFLICT) {
          checkpoint.yielded();
        }
        throw cause;
      }
      throw e;
    }
  }

  private Fault suspectEarlierCalls(Fault failure) {
    suspectUntil.accumulateAndGet(reached, Position::max);
    return Fault.outage(failure.problem() + " The calls are repeated, to find the one at fault.");
  }

  private void include(Call call) throws Exception {
    requireNonNull(open, "Its transaction has ended.").include(call);
  }

  private void keep(List<Event> events, boolean more) {
    if (!events.isEmpty() || expectsMore) {
      kept.add(new Write(List.copyOf(events), more));
      keptBytes += events.stream().mapToLong(Event::bytes).sum();
    }
    expectsMore = more;
    isTooLarge |= more && keptBytes > MAX_KEPT_BYTES;
    if (isTooLarge) {
      kept.clear();
    }
  }

  private void abort() {
    HandlerTransaction transaction = open;
    open = null;
    if (transaction != null) {
      // A call may be waiting for the rest of its source's transaction.
      if (expectsMore) {
        calls.close();
      }
      transaction.rollback();
    }
  }

  private void forget() {
    kept.clear();
    keptBytes = 0;
    isTooLarge = false;
    expectsMore = false;
  }
}
