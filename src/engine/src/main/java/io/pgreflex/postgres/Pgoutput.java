package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes version 1 of the logical replication protocol, under the names of PostgreSQL's manual.
 * That version sends a transaction only once it has committed, and never interleaves two.
 */
public final class Pgoutput {
  /** PostgreSQL counts microseconds from the year 2000. */
  static final long EPOCH_MICROS = 946_684_800_000_000L;

  /** Receives the messages. An old tuple has NULL for every column outside the replica identity. */
  public interface Listener {
    void begin(long finalLsn, long unixMicros, int xid);

    void commit(long endLsn);

    /** Comes before a table's first change, and again whenever the table may have been altered. */
    default void relation(RelationMessage relation) {}

    default void insert(int relationOid, Tuple newTuple) {}

    default void update(int relationOid, @Nullable Tuple oldTuple, Tuple newTuple) {}

    default void delete(int relationOid, Tuple oldTuple) {}

    default void truncate(int relationOid) {}

    /** A transactional message of {@code pg_logical_emit_message}. */
    default void message(String prefix, ByteBuffer content) {}

    /** Reads a name. Like the tuples' values, it is in the database's encoding. */
    default String name(ByteBuffer stored) {
      return UTF_8.decode(stored).toString();
    }
  }

  /** A table as it was when the changes that follow were made. */
  public record RelationMessage(
      int oid, String namespace, String name, boolean identityFull, List<Attribute> columns) {}

  /** A column. Under REPLICA IDENTITY FULL, every one is flagged as a key. */
  public record Attribute(boolean key, String name, int typeOid, int typeModifier) {}

  private Pgoutput() {}

  static void decode(ByteBuffer in, Listener listener) {
    char type = (char) in.get();
    switch (type) {
      case 'B' -> listener.begin(in.getLong(), in.getLong() + EPOCH_MICROS, in.getInt());
      case 'C' -> listener.commit(in.getLong(in.position() + 1 + Long.BYTES));
      case 'R' -> listener.relation(relation(in, listener));
      case 'I' -> listener.insert(in.getInt(), tuple(in));
      case 'U' ->
          listener.update(in.getInt(), in.get(in.position()) == 'N' ? null : tuple(in), tuple(in));
      case 'D' -> listener.delete(in.getInt(), tuple(in));
      case 'T' -> truncate(in, listener);
      case 'M' -> message(in, listener);
      // A Type message has only a name, so the catalog is asked instead. An origin is of no use.
      case 'Y', 'O' -> {}
      default -> throw Fault.outage("The server sent the unknown pgoutput message " + type + ".");
    }
  }

  private static Tuple tuple(ByteBuffer in) {
    return Tuple.read(skip(in, 1));
  }

  private static RelationMessage relation(ByteBuffer in, Listener listener) {
    int oid = in.getInt();
    String namespace = listener.name(ProtocolConnection.string(in));
    String name = listener.name(ProtocolConnection.string(in));
    boolean identityFull = in.get() == 'f';
    List<Attribute> columns = new ArrayList<>();
    for (int left = in.getShort(); left > 0; left--) {
      boolean key = (in.get() & 1) != 0;
      String column = listener.name(ProtocolConnection.string(in));
      columns.add(new Attribute(key, column, in.getInt(), in.getInt()));
    }
    return new RelationMessage(oid, namespace, name, identityFull, columns);
  }

  private static void truncate(ByteBuffer in, Listener listener) {
    int relations = in.getInt();
    skip(in, 1);
    for (int i = 0; i < relations; i++) {
      listener.truncate(in.getInt());
    }
  }

  private static void message(ByteBuffer in, Listener listener) {
    boolean transactional = (in.get() & 1) != 0;
    if (transactional) {
      String prefix = listener.name(ProtocolConnection.string(skip(in, Long.BYTES)));
      listener.message(prefix, skip(in, Integer.BYTES));
    }
  }

  private static ByteBuffer skip(ByteBuffer in, int bytes) {
    return in.position(in.position() + bytes);
  }
}
