package io.pgreflex.query.state;

import io.netty.buffer.ByteBuf;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;

/** How the values of a {@link StateMap} are measured, and written to the disk. */
public interface StateCodec<V> {
  /** For a map that is only a set of ids. */
  StateCodec<Boolean> NO_VALUE = of(any -> 0, (any, out) -> {}, (id, in) -> true);

  /** About how much heap the value holds. It is asked at each change, so it must be quick. */
  long heapBytes(V value);

  void write(V value, ByteBuf out);

  V read(RowId id, ByteBuf in);

  static <V> StateCodec<V> of(
      ToLongFunction<V> size, BiConsumer<V, ByteBuf> writer, BiFunction<RowId, ByteBuf, V> reader) {
    return new StateCodec<>() {
      @Override
      public long heapBytes(V value) {
        return size.applyAsLong(value);
      }

      @Override
      public void write(V value, ByteBuf out) {
        writer.accept(value, out);
      }

      @Override
      public V read(RowId id, ByteBuf in) {
        return reader.apply(id, in);
      }
    };
  }
}
