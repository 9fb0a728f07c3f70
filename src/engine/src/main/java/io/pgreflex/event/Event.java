package io.pgreflex.event;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One change to a row of a table or of a query's result.
 *
 * @param ordinal the place in its transaction; see {@link #firstOrdinal}
 * @param before the old row of an update or a delete, as far as it was sent; null for an update
 *     that sent none. See {@link #oldRow}
 * @param after the new row of an insert or an update
 * @param identity the id of a query's row, or the key of a message; otherwise {@link #NO_IDENTITY}.
 *     A TRUNCATE of a query's kept table spares the rows up to it
 */
public record Event(
    Commit commit,
    long ordinal,
    Relation relation,
    Operation operation,
    @Nullable Tuple before,
    @Nullable Tuple after,
    UUID identity) {
  public static final UUID NO_IDENTITY = new UUID(0, 0);

  private static final int ORDINAL_BITS = 40;
  private static final long CHUNK_ORDINALS = 1L << 62;
  // The objects around a row's bytes: this record, a tuple and its arrays.
  private static final int OVERHEAD = 128;

  /** The key is 0 for a table's row; see {@link MessageEvents#of} for a message. */
  public Event(
      Commit commit,
      long ordinal,
      Relation relation,
      Operation operation,
      @Nullable Tuple before,
      @Nullable Tuple after,
      long key) {
    this(commit, ordinal, relation, operation, before, after, identityOf(key));
  }

  private static UUID identityOf(long key) {
    return key == 0 ? NO_IDENTITY : new UUID(0, key);
  }

  /**
   * The first ordinal of a feed, which is a source or a query. The source is feed 0 and each query
   * has its own number, so that adding or removing a query changes no other event's position.
   */
  public static long firstOrdinal(long feedNumber) {
    return feedNumber << ORDINAL_BITS;
  }

  /** The first ordinal of a series of chunks. These are above those of every feed. */
  public static long firstOrdinalOfChunks(long feedNumber) {
    return CHUNK_ORDINALS + firstOrdinal(feedNumber);
  }

  /** Whether an event of a table's chunk has this position. */
  public static boolean isInChunk(Position position) {
    return position.ordinal() >= CHUNK_ORDINALS;
  }

  /** The only event of a transaction that just advances the clock of the queries. */
  public static Event tick(Commit commit) {
    return new Event(commit, 0, Relation.CLOCK, Operation.INSERT, null, Tuple.of(), 0);
  }

  public Event withCommit(Commit other) {
    return new Event(other, ordinal, relation, operation, before, after, identity);
  }

  public Event withAfter(@Nullable Tuple row) {
    return new Event(commit, ordinal, relation, operation, before, row, identity);
  }

  /**
   * The new row or, for a delete, the old one. Null for a TRUNCATE, unless it lists rows to spare.
   */
  public @Nullable Tuple row() {
    return after != null ? after : before;
  }

  /** Whether this event says that messages may have been missed; see {@link MessageEvents}. */
  public boolean isGap() {
    return operation == Operation.TRUNCATE && relation.isMessage();
  }

  /** Whether it comes from reading a table or a query's result, and not from a change. */
  public boolean isBackfill() {
    // Log records are aligned, so only Commit.ofRead has an odd position.
    return (commit.lsn() & 1) == 1 && !relation.isMessage();
  }

  public Position position() {
    return new Position(commit.era(), commit.lsn(), ordinal);
  }

  /** Unique, and the same each time that this event is delivered. */
  public String id() {
    long number = ordinal >>> ORDINAL_BITS;
    String era = Long.toHexString(commit.era());
    String lsn = Position.format(commit.lsn());
    String feed = number == 0 ? "" : number + ".";
    long place = ordinal - firstOrdinal(number);
    return commit.firstSource() + ":" + era + ":" + lsn + ":" + feed + place;
  }

  /** The old row. If an update sent none, its key did not change, so the key columns are known. */
  public @Nullable Tuple oldRow() {
    boolean keptKey = before == null && operation == Operation.UPDATE;
    return keptKey ? requireNonNull(after).only(relation.key()) : before;
  }

  /**
   * A hash of the row's key, or for a TRUNCATE of the table. The events of one key stay in order. A
   * collision only orders two rows together; it never merges them. A row's hash is odd and a
   * table's even, so a parked row cannot hold up a whole table.
   */
  public long key() {
    return keyOf(row());
  }

  /** Differs from {@link #key} only for an update that changed the key. */
  public long oldKey() {
    return keyOf(before != null ? before : after);
  }

  /** Whether it changes one row that has a key, and leaves that key as it is. */
  public boolean keepsKey() {
    if (operation == Operation.TRUNCATE || !relation.isTable()) {
      return operation != Operation.TRUNCATE && relation.isQuery();
    }
    Tuple row = requireNonNull(row());
    for (int column : relation.key()) {
      if (!row.isSent(column) || (before != null && !before.sameAs(column, row, column))) {
        return false;
      }
    }
    return !relation.key().isEmpty();
  }

  /** About how much memory this event holds. */
  public long bytes() {
    return OVERHEAD + bytes(before) + bytes(after);
  }

  private static long bytes(@Nullable Tuple row) {
    return row == null ? 0 : row.bytes().length + (long) Integer.BYTES * row.size();
  }

  private long keyOf(@Nullable Tuple row) {
    long hash = relation.tableKey();
    if (row == null || operation == Operation.TRUNCATE) {
      return hash;
    } else if (!relation.isTable()) {
      return (hash ^ identity.getLeastSignificantBits()) << 1 | 1;
    }
    List<Integer> key = relation.key();
    // Without a key, a row is identified by all of its values.
    int columns = key.isEmpty() ? row.size() : key.size();
    for (int i = 0; i < columns; i++) {
      hash = row.hash(hash, key.isEmpty() ? i : key.get(i));
    }
    return hash << 1 | 1;
  }
}
