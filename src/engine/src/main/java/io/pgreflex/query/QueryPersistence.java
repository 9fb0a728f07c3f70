package io.pgreflex.query;

import io.pgreflex.fault.Fault;
import io.pgreflex.query.operator.RowReceiver;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.state.StateCheckpoints;
import io.pgreflex.query.state.StateJournal;
import io.pgreflex.query.state.StateStamp;
import java.nio.ByteBuffer;
import java.util.List;
import org.jboss.logging.Logger;

/** Saves a query's state, and gets it back from a local checkpoint or from the saved chunks. */
public final class QueryPersistence {
  private final String id;
  private final QueryPlan plan;
  private final StateJournal journal;
  private final QueryOutput output;
  private final RowReceiver result;
  private final StateCheckpoints checkpoints;
  private boolean isUnchanged;
  private volatile boolean isAbandoned;

  QueryPersistence(
      String id, QueryOutput output, RowReceiver result, StateCheckpoints checkpoints) {
    this.id = id;
    this.plan = output.plan();
    this.journal = plan.journal();
    this.output = output;
    this.result = result;
    this.checkpoints = checkpoints;
  }

  /**
   * Fills a query that was just restored. Throws a STALE fault if a chunk is missing or unreadable.
   */
  public void load(SavedChunks chunks) {
    if (checkpoints.restore(stamp -> fits(stamp, chunks))) {
      catchUp(chunks);
    } else {
      chunks.forEachAfter(-1, this::load);
      journal.follow(this::start);
      isUnchanged = true;
    }
  }

  /**
   * Applies what has been saved since its own savepoint, by this host or another. Returns false if
   * that savepoint is not among the chunks, in which case the query must be discarded.
   */
  public boolean follow(SavedChunks chunks) {
    if (!isAtSavepoint() || !fits(journal.stamp(), chunks)) {
      return false;
    }
    catchUp(chunks);
    return true;
  }

  /**
   * Call it between transactions, once the last delta is stored. A new query numbers its chunks
   * from 0.
   */
  public StateDelta save() {
    isUnchanged = false;
    checkpoints.deleteOlder();
    plan.save();
    long first = journal.nextNumber();
    List<byte[]> chunks = journal.save();
    isUnchanged = true;
    return new StateDelta(first, chunks, journal.keepFrom());
  }

  /** Whether the query should be saved before it is given more, to stay within its memory. */
  public boolean isSaveUrgent() {
    return journal.isSaveUrgent();
  }

  /** Whether its state is just what it last saved or loaded. */
  public boolean isAtSavepoint() {
    return isUnchanged && !isAbandoned && !checkpoints.hasFailed();
  }

  /** See {@link StateCheckpoints#step}. */
  public boolean maintain(boolean idle) {
    return checkpoints.step(journal.stamp(), isAtSavepoint(), idle);
  }

  /** Says that its state is of no further use. Any thread may call this. */
  public void abandon() {
    isAbandoned = true;
  }

  /** Called before its state changes. */
  void changing() {
    isUnchanged = false;
  }

  /** Runs work that leaves the state as it is, unless it fails. */
  void reading(Runnable work) {
    boolean wasUnchanged = isUnchanged;
    isUnchanged = false;
    work.run();
    isUnchanged = wasUnchanged;
  }

  /** Builds the operators' state from the rows that the stores have. */
  void start() {
    silently(
        () -> {
          plan.clock().restore();
          plan.start();
        });
  }

  void finish() {
    try {
      if (isAtSavepoint()) {
        checkpoints.finish(journal.stamp());
      }
    } catch (Fault e) {
      Logger.getLogger(Query.class).warn(e.problem());
    }
  }

  private void catchUp(SavedChunks chunks) {
    isUnchanged = false;
    journal.follow(
        () ->
            silently(
                () -> {
                  chunks.forEachAfter(journal.stamp().number(), this::load);
                  plan.clock().restore();
                  plan.flush();
                }));
    isUnchanged = true;
  }

  private void load(long number, ByteBuffer chunk) {
    if (!journal.load(number, chunk)) {
      throw ColumnLayout.stale(
          "The saved rows of query " + id + " cannot be read at chunk " + number + ".");
    }
  }

  /** Its followers have had these changes and failures already. */
  private void silently(Runnable work) {
    plan.result().sendTo((row, sign) -> {});
    output.failures().mutedDuring(() -> plan.typeRules().whileLoading(work));
    plan.result().sendTo(result);
  }

  private static boolean fits(StateStamp stamp, SavedChunks chunks) {
    return stamp.number() < 0
        || chunks
            .head(stamp.number(), StateStamp.HEAD_BYTES)
            .filter(head -> StateStamp.of(stamp.number(), head).equals(stamp))
            .isPresent();
  }
}
