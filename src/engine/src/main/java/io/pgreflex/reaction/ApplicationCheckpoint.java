package io.pgreflex.reaction;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One sink's checkpoint in a database that it writes to through the application's own connections.
 * It is claimed on a session of ours, and moved by statements that any driver can run.
 */
public final class ApplicationCheckpoint {

  private final ConnectionSettings database;
  private final CheckpointOwner owner;
  private final CheckpointTable table;
  private final String settings;
  private final LockWaits lockWaits;
  private volatile long begunAt;
  private volatile long checkAtMillis;
  private TargetCheckpoint claimed = TargetCheckpoint.NONE;
  private boolean hasOtherLineage;

  ApplicationCheckpoint(ConnectionSettings database, TargetDatabase target, CheckpointOwner owner) {
    this.database = database;
    this.table = target.checkpoints();
    this.owner = owner;
    this.lockWaits = target.lockWaits(owner);
    // Unlike its id, a reaction's lineage outlasts a rename that no config tells of.
    settings =
        target.applicationLimits()
            + (target.signsWrites()
                ? "; " + TargetSink.SIGN.formatted(Sql.literal(owner.lineage().toString()))
                : "");
    if (owner.isFenced()) {
      try (Session session = Session.openUnpinned(database, owner.reaction())) {
        claimed = table.claim(session, owner);
        hasOtherLineage = table.hasOtherLineage(session, owner);
      }
    }
  }

  public List<CheckpointMark> marks() {
    return claimed.marks();
  }

  public CheckpointMark ownMark() {
    return claimed.markOf(owner);
  }

  public boolean hasOtherLineage() {
    return hasOtherLineage;
  }

  /**
   * Locks the checkpoint, as the first work of a transaction.
   *
   * @param execute runs statements, and tells whether the first of them gave a row
   */
  public void begin(CheckpointMark last, Predicate<String> execute) {
    if (!execute.test(
        (owner.isFenced() ? table.lockStatement(owner, last) + "; " : "") + settings)) {
      throw CheckpointTable.superseded();
    }
    begunAt = System.nanoTime();
    checkAtMillis = lockWaits.waitsAnyway() ? Long.MAX_VALUE : LockWaits.QUICK_MILLIS;
  }

  /**
   * Called before each piece of work. A transaction that has grown old waits for no lock; see
   * {@link LockWaits}.
   */
  public void limitWaiting(Consumer<String> execute) {
    long age = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begunAt);
    if (age >= checkAtMillis) {
      checkAtMillis = 2 * age;
      execute.accept(LockWaits.NEVER_WAIT_IF_SLOW.replace("$1", String.valueOf(checkAtMillis)));
    }
  }

  public void yielded() {
    lockWaits.yielded();
  }

  public void record(CheckpointMark mark, Consumer<String> execute) {
    if (owner.isFenced()) {
      execute.accept(table.recordStatement(owner, mark));
    }
    lockWaits.committed();
  }

  /** Ends the open transaction's session, so that work which cannot be stopped writes no more. */
  public void evict() {
    try (Session session = Session.openUnpinned(database, owner.reaction())) {
      table.evict(session, owner);
    } catch (Fault unreachable) {
      // The next claim ends it.
    }
  }
}
