package io.pgreflex.source.postgres.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the stream's messages into events, and gathers them into batches of whole transactions. */
final class EventAssembler implements ReplicationStream.Listener {
  // Release 0.1.0 wrote its ticks as messages, which may still be in unread WAL.
  private static final String TICK_PREFIX = "pgreflex.tick";
  private static final String REACTION_PREFIX = "pgreflex.reaction";
  private static final long BATCH_BYTES = 512 * 1024;
  private static final long PART_BYTES = 256 * 1024;

  private final String source;
  private final Set<Operation> operations;
  private final RelationCache relations;
  private final Transcoder transcoder;
  private final boolean convertsText;
  private final long era;

  // The first `whole` events are of transactions that have ended.
  private List<Event> events = new ArrayList<>();
  private int whole;
  private long wholeBytes;
  private long openBytes;
  private long next;

  private Commit commit;
  private boolean inTransaction;
  private boolean inParts;
  private long ordinal;
  private final Map<Commit, String> writers = new HashMap<>();

  EventAssembler(ResolvedScope resolved, RelationCache relations, Position start) {
    source = resolved.source();
    operations = resolved.scope().operations();
    transcoder = resolved.control().transcoder();
    this.relations = relations;
    convertsText = transcoder.isNeeded();
    era = start.era();
    next = start.lsn();
    commit = new Commit(source, era, next, 0);
  }

  /** When the latest transaction committed, by the server's clock. */
  long commitMicros() {
    return commit.micros();
  }

  boolean hasWholeTransaction() {
    return whole > 0;
  }

  /** Whether {@link #take} must be called before the next message. */
  boolean isFull() {
    return wholeBytes >= BATCH_BYTES || openBytes >= PART_BYTES || (inParts && !inTransaction);
  }

  /** Returns the transactions that have ended, or else a part of a large one, or else nothing. */
  EventBatch take() {
    int count = whole;
    if (whole == 0 && openBytes >= PART_BYTES) {
      count = events.size();
      openBytes = 0;
      inParts = true;
    }
    inParts &= inTransaction;
    List<Event> taken = events;
    List<Event> rest = taken.subList(count, taken.size());
    events = new ArrayList<>(taken.size());
    events.addAll(rest);
    rest.clear();
    whole = 0;
    wholeBytes = 0;
    Map<Commit, String> signed = Map.copyOf(writers);
    writers.keySet().removeIf(each -> !inTransaction || !each.equals(commit));
    return new EventBatch(taken, new Position(era, next, 0), inParts, signed);
  }

  @Override
  public void keepalive(long walEnd) {
    if (!inTransaction) {
      next = Math.max(next, walEnd);
    }
  }

  @Override
  public void begin(long finalLsn, long unixMicros, int xid) {
    commit = new Commit(source, era, finalLsn, unixMicros, xid);
    inTransaction = true;
    ordinal = 0;
  }

  @Override
  public void commit(long endLsn) {
    inTransaction = false;
    next = endLsn;
    whole = events.size();
    wholeBytes += openBytes;
    openBytes = 0;
  }

  @Override
  public void relation(RelationMessage relation) {
    relations.announce(relation);
  }

  @Override
  public void insert(int relationOid, Tuple newTuple) {
    change(relationOid, Operation.INSERT, null, newTuple);
  }

  @Override
  public void update(int relationOid, @Nullable Tuple oldTuple, Tuple newTuple) {
    change(relationOid, Operation.UPDATE, oldTuple, newTuple);
  }

  @Override
  public void delete(int relationOid, Tuple oldTuple) {
    change(relationOid, Operation.DELETE, oldTuple, null);
  }

  @Override
  public void truncate(int relationOid) {
    change(relationOid, Operation.TRUNCATE, null, null);
  }

  @Override
  public void message(String prefix, ByteBuffer content) {
    if (prefix.equals(TICK_PREFIX) && source.contentEquals(UTF_8.decode(content))) {
      add(Event.tick(commit));
    } else if (prefix.equals(REACTION_PREFIX) && ordinal == 0) {
      writers.put(commit, UTF_8.decode(content).toString());
    }
  }

  @Override
  public String name(ByteBuffer stored) {
    return transcoder.text(stored);
  }

  private void change(int oid, Operation operation, @Nullable Tuple old, @Nullable Tuple current) {
    // Counted before anything is skipped, so that an event's id does not depend on the config.
    long eventOrdinal = ordinal++;
    Relation table = relations.find(oid, operation, commit);
    if (table == null || !operations.contains(operation)) {
      return;
    }
    Tuple before = converted(old == null || table.wholeOldRow() ? old : old.only(table.key()));
    Tuple after = converted(current);
    if (after != null) {
      relations.inspect(after, commit);
    }
    if (after != null && before != null) {
      after = after.completedFrom(before);
    }
    add(new Event(commit, eventOrdinal, table, operation, before, after, 0));
  }

  private @Nullable Tuple converted(@Nullable Tuple stored) {
    return stored == null || !convertsText ? stored : transcoder.convert(stored);
  }

  private void add(Event event) {
    events.add(event);
    openBytes += event.bytes();
  }
}
