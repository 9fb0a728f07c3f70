package io.pgreflex.query.state;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** {@link PackedRow}s by id. They are what a query saves: every change is logged to the journal. */
public final class RowStore {
  private static final int ARRAY_HEADER = 16;
  // The key has the id already.
  private static final StateCodec<byte[]> CODEC =
      StateCodec.of(
          row -> ARRAY_HEADER + row.length,
          (row, out) -> out.writeBytes(row, RowId.BYTES, row.length - RowId.BYTES),
          RowStore::read);

  private final StateJournal journal;
  private final StateMap<byte[]> byId;
  private ObjIntConsumer<byte[]> follower = (row, sign) -> {};
  private int number;
  private long rows;
  private long bytes;

  RowStore(StateJournal journal, StateStorage storage) {
    this.journal = journal;
    byId = storage.newMap(CODEC);
    storage.keep(
        out -> out.writeLong(rows).writeLong(bytes),
        in -> {
          rows = in.readLong();
          bytes = in.readLong();
        });
  }

  /** Names who is told of each row that enters or leaves while saved chunks are being followed. */
  public void setFollower(ObjIntConsumer<byte[]> follower) {
    this.follower = follower;
  }

  /** See {@link StateJournal#follow}. */
  public boolean isFollowing() {
    return journal.isFollowing();
  }

  public long rows() {
    return rows;
  }

  public byte @Nullable [] get(RowId id) {
    return byId.get(id);
  }

  public void put(byte[] row) {
    RowId id = PackedRow.id(row);
    byte[] old = byId.get(id);
    if (!Arrays.equals(old, row)) {
      byId.put(id, row);
      count(old, -1);
      count(row, 1);
      journal.put(number, row);
    }
  }

  public void remove(RowId id) {
    byte[] old = byId.get(id);
    if (old != null) {
      byId.remove(id);
      count(old, -1);
      journal.remove(number, id);
    }
  }

  public void clear() {
    if (rows > 0) {
      if (journal.isFollowing()) {
        forEach(row -> follower.accept(row, -1));
      }
      byId.clear();
      rows = 0;
      bytes = 0;
      journal.clear(number);
    }
  }

  public void forEach(Consumer<byte[]> action) {
    forEachIn(0, StateMap.SLICES, action);
  }

  /** See {@link StateMap#forEachIn}. */
  public void forEachIn(int from, int to, Consumer<byte[]> action) {
    byId.forEachIn(from, to, (id, row) -> action.accept(row));
  }

  void number(int number) {
    this.number = number;
  }

  /** About the size of the rows when saved. */
  long savedBytes() {
    return bytes + 2 * rows;
  }

  /** Writes some slices to the journal again, so that older chunks are not needed for them. */
  void rewrite(int from, int to) {
    forEachIn(from, to, row -> journal.put(number, row));
  }

  private void count(byte @Nullable [] row, int sign) {
    if (row != null) {
      rows += sign;
      bytes += (long) sign * row.length;
      if (journal.isFollowing()) {
        follower.accept(row, sign);
      }
    }
  }

  private static byte[] read(RowId id, ByteBuf in) {
    ByteBuffer row = ByteBuffer.allocate(RowId.BYTES + in.readableBytes());
    in.readBytes(row.putLong(id.high()).putLong(id.low()));
    return row.array();
  }
}
