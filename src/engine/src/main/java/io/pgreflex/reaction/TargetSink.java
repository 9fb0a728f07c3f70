package io.pgreflex.reaction;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Commits another sink's writes together with the checkpoint, in one transaction of the target. */
final class TargetSink implements Sink {
  /** Tells a source in the same database which reaction wrote this transaction. */
  static final String SIGN = "SELECT pg_logical_emit_message(true, 'pgreflex.reaction', %s::text)";

  // Frees the locks of a host that is frozen or cut off.
  private static final String LIMIT_IDLING =
      "SET LOCAL idle_in_transaction_session_timeout = '10s'";

  // Only a transaction this small may wait longer for locks, as it has not held its own for long.
  private static final int FEW_EVENTS = 100;
  private static final long CHECK_TABLES_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final TargetConnection connection;
  private final TargetDatabase target;
  private final CheckpointOwner owner;
  private final TargetCheckpoint checkpoint;
  private final Sink writer;
  private final LockWaits lockWaits;
  private CheckpointMark committed;
  private long tablesCheckedAt = System.nanoTime();

  // The first and last position of the open transaction's first write; null between transactions.
  private @Nullable List<Position> firstWrite;

  // Survives a rollback, so that a retry is checked in the same way.
  private boolean constraintsImmediate;

  TargetSink(
      TargetConnection connection,
      TargetDatabase target,
      CheckpointOwner owner,
      TargetCheckpoint checkpoint,
      Sink writer) {
    this.connection = connection;
    this.target = target;
    this.owner = owner;
    this.checkpoint = checkpoint;
    this.writer = writer;
    this.lockWaits = target.lockWaits(owner);
    this.committed = checkpoint.markOf(owner);
  }

  @Override
  public List<CheckpointMark> marks() {
    return checkpoint.marks();
  }

  @Override
  public boolean hasOtherLineage() {
    boolean found = target.checkpoints().hasOtherLineage(connection.session(), owner);
    connection.release();
    return found;
  }

  @Override
  public void verify() {
    if (!checkpoint.isHeld(connection.session(), committed) || hasAnotherTable()) {
      throw CheckpointTable.superseded();
    }
    connection.release();
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    if (events.isEmpty()) {
      return;
    }
    try {
      beginWrite(events, more);
      writer.write(events, more);
    } catch (Fault e) {
      throw counted(e);
    }
  }

  @Override
  public boolean tryWrite(List<Event> net, boolean more) {
    try {
      beginWrite(net, more);
      return writer.tryWrite(net, more);
    } catch (Fault e) {
      throw counted(e);
    }
  }

  @Override
  public void commit(CheckpointMark mark) {
    begin(List.of(), 0, false);
    Session session = connection.session();
    StatementBatch batch = session.batch();
    checkpoint.record(batch, mark);
    try {
      session.patience(target.patience(2));
      batch.add("COMMIT").run();
    } catch (Fault e) {
      if (Rejection.mayExplain(e)) {
        target.refused().put(owner, requireNonNull(firstWrite));
      }
      throw counted(e).in("The commit failed");
    }
    committed = mark;
    firstWrite = null;
    constraintsImmediate = false;
    lockWaits.committed();
    connection.release();
  }

  @Override
  public void rollback() {
    if (firstWrite != null) {
      connection.session().script("ROLLBACK");
      firstWrite = null;
      connection.release();
      writer.rollback();
    }
  }

  @Override
  public void close() {
    writer.close();
    connection.close();
  }

  private Fault counted(Fault failure) {
    if (failure.code() == FailureCode.LOCK_CONFLICT) {
      lockWaits.yielded();
    }
    return failure;
  }

  private void beginWrite(List<Event> events, boolean more) {
    Position last = events.get(events.size() - 1).position();
    begin(List.of(events.get(0).position(), last), events.size(), more);
    connection.session().patience(target.patience(1));
  }

  private void begin(List<Position> range, int events, boolean more) {
    if (firstWrite != null) {
      return;
    }
    int conflicts = events <= FEW_EVENTS ? lockWaits.conflicts() : 0;
    StatementBatch batch = connection.session().batch().add("BEGIN").add(target.limits(conflicts));
    lockWaits
        .begin(events <= FEW_EVENTS && !more)
        .ifPresent(millis -> batch.add(LockWaits.NEVER_WAIT_IF_SLOW, millis));
    // A large transaction waits for its source, and a workflow for its handlers.
    if (!more && writer instanceof StatementSink) {
      batch.add(LIMIT_IDLING);
    }
    if (target.signsWrites()) {
      batch.add(SIGN.formatted("$1"), CheckpointOwner.signature(owner.source(), owner.reaction()));
    }
    // A deferred constraint fails at COMMIT, which names no event. The pipeline then retries ever
    // smaller groups of transactions. If the same write recurs, constraints are checked at once.
    constraintsImmediate |= range.equals(target.refused().get(owner));
    if (constraintsImmediate) {
      batch.add("SET CONSTRAINTS ALL IMMEDIATE");
    }
    int lock = batch.size();
    checkpoint.lock(batch, committed);
    AtomicBoolean held = new AtomicBoolean();
    batch.run(row -> held.set(batch.completed() == lock));
    if (!held.get() || hasAnotherTable()) {
      throw CheckpointTable.superseded();
    }
    firstWrite = range;
  }

  private boolean hasAnotherTable() {
    if (System.nanoTime() - tablesCheckedAt < CHECK_TABLES_NANOS) {
      return false;
    }
    tablesCheckedAt = System.nanoTime();
    return checkpoint.hasLostTable(connection.session());
  }
}
