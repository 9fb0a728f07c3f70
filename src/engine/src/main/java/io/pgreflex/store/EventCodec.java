package io.pgreflex.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of events, in the backlog and in dead letters. It includes their shapes, so they
 * stay readable whatever becomes of the tables. Values may hold any bytes.
 */
final class EventCodec {
  private static final int VERSION = 1;
  private static final int NEW_COMMIT = 1;
  private static final int NEW_SHAPE = 2;
  private static final int BEFORE = 4;
  private static final int AFTER = 8;
  private static final int IDENTITY = 16;
  private static final int XID = 32;

  // The flags of a shape.
  private static final int WHOLE_OLD_ROW = 1;
  private static final int DECLARED_KEY = 2;

  // Equal shapes must be one instance, since others cache by identity.
  private final Map<Relation, Relation> known = new ConcurrentHashMap<>();

  static byte[] encode(EventSlice slice) {
    ByteBuf out = Unpooled.buffer().writeByte(VERSION).writeBoolean(slice.open());
    IdentityHashMap<Relation, Integer> shapes = new IdentityHashMap<>();
    Commit commit = null;
    for (Event event : slice.events()) {
      boolean newCommit = !event.commit().equals(commit);
      UUID identity = event.identity();
      boolean identified = !identity.equals(Event.NO_IDENTITY);
      Integer shape = shapes.putIfAbsent(event.relation(), shapes.size());
      out.writeByte(
          (newCommit ? NEW_COMMIT | XID : 0)
              | (shape == null ? NEW_SHAPE : 0)
              | (event.before() != null ? BEFORE : 0)
              | (event.after() != null ? AFTER : 0)
              | (identified ? IDENTITY : 0));
      commit = event.commit();
      if (newCommit) {
        write(out, commit.source());
        out.writeLong(commit.era()).writeLong(commit.lsn()).writeLong(commit.micros());
        out.writeInt(commit.xid());
      }
      if (shape == null) {
        write(out, event.relation());
      } else {
        out.writeInt(shape);
      }
      out.writeByte(event.operation().name().charAt(0));
      out.writeLong(event.ordinal());
      if (identified) {
        out.writeLong(identity.getMostSignificantBits())
            .writeLong(identity.getLeastSignificantBits());
      }
      write(out, event.before());
      write(out, event.after());
    }
    return ByteBufUtil.getBytes(out);
  }

  EventSlice decode(ByteBuffer in) {
    if (in.get() != VERSION) {
      throw Fault.setup("Events were stored by a newer release.", "Run that release.");
    }
    boolean open = in.get() != 0;
    List<Relation> shapes = new ArrayList<>();
    List<Event> events = new ArrayList<>();
    Commit commit = null;
    while (in.hasRemaining()) {
      int flags = in.get();
      if ((flags & NEW_COMMIT) != 0) {
        commit =
            new Commit(
                text(in),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                (flags & XID) != 0 ? in.getInt() : Commit.NO_XID);
      }
      if ((flags & NEW_SHAPE) != 0) {
        shapes.add(known.computeIfAbsent(relation(in), shape -> shape));
      }
      Relation shape = shapes.get((flags & NEW_SHAPE) != 0 ? shapes.size() - 1 : in.getInt());
      Operation operation = operation(in.get());
      long ordinal = in.getLong();
      UUID identity =
          (flags & IDENTITY) != 0 ? new UUID(in.getLong(), in.getLong()) : Event.NO_IDENTITY;
      Tuple before = (flags & BEFORE) != 0 ? Tuple.read(in) : null;
      Tuple after = (flags & AFTER) != 0 ? Tuple.read(in) : null;
      events.add(
          new Event(requireNonNull(commit), ordinal, shape, operation, before, after, identity));
    }
    return new EventSlice(events, open);
  }

  private static Operation operation(byte initial) {
    return switch (initial) {
      case 'I' -> Operation.INSERT;
      case 'U' -> Operation.UPDATE;
      case 'D' -> Operation.DELETE;
      default -> Operation.TRUNCATE;
    };
  }

  private static void write(ByteBuf out, @Nullable Tuple row) {
    if (row != null) {
      out.writeBytes(row.bytes());
    }
  }

  private static void write(ByteBuf out, Relation relation) {
    write(out, relation.feed());
    write(out, relation.schema());
    write(out, relation.name());
    write(out, relation.columns());
    writeKey(out, relation.key());
    boolean declared = !relation.declaredKey().equals(relation.key());
    out.writeByte((relation.wholeOldRow() ? WHOLE_OLD_ROW : 0) | (declared ? DECLARED_KEY : 0));
    if (declared) {
      writeKey(out, relation.declaredKey());
    }
  }

  private static void writeKey(ByteBuf out, List<Integer> key) {
    out.writeShort(key.size());
    key.forEach(out::writeShort);
  }

  private static List<Integer> key(ByteBuffer in) {
    return list(in, () -> (int) in.getShort());
  }

  private static Relation relation(ByteBuffer in) {
    String feed = text(in);
    String schema = text(in);
    String name = text(in);
    List<ColumnDefinition> columns = columns(in);
    List<Integer> key = key(in);
    int flags = in.get();
    List<Integer> declared = (flags & DECLARED_KEY) != 0 ? key(in) : key;
    return new Relation(feed, schema, name, columns, key, (flags & WHOLE_OLD_ROW) != 0, declared);
  }

  private static void write(ByteBuf out, List<ColumnDefinition> columns) {
    out.writeShort(columns.size());
    for (ColumnDefinition column : columns) {
      write(out, column.name());
      write(out, column.type());
    }
  }

  private static List<ColumnDefinition> columns(ByteBuffer in) {
    return list(in, () -> new ColumnDefinition(text(in), type(in)));
  }

  private static void write(ByteBuf out, ColumnType type) {
    write(out, type.name());
    write(out, type.kind().name());
    out.writeBoolean(type.element() != null);
    if (type.element() != null) {
      write(out, type.element());
    }
    write(out, type.fields());
  }

  private static ColumnType type(ByteBuffer in) {
    return new ColumnType(
        text(in), ColumnType.Kind.valueOf(text(in)), in.get() != 0 ? type(in) : null, columns(in));
  }

  private static void write(ByteBuf out, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    out.writeInt(utf8.length).writeBytes(utf8);
  }

  private static String text(ByteBuffer in) {
    byte[] utf8 = new byte[in.getInt()];
    in.get(utf8);
    return new String(utf8, UTF_8);
  }

  private static <T> List<T> list(ByteBuffer in, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = in.getShort(); left > 0; left--) {
      items.add(item.get());
    }
    return List.copyOf(items);
  }
}
