package io.pgreflex.query.operator;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The accumulators of one group. */
final class Accumulators {
  private final Accumulator[] all;

  Accumulators(List<Supplier<Accumulator>> suppliers) {
    all = new Accumulator[suppliers.size()];
    Arrays.setAll(all, i -> suppliers.get(i).get());
  }

  int size() {
    return all.length;
  }

  Accumulator get(int index) {
    return all[index];
  }

  Accumulator.Partial partial(int index) {
    return (Accumulator.Partial) all[index];
  }

  /** Takes one argument for each, and skips the nulls. */
  void add(@Nullable Object[] arguments, int sign) {
    for (int i = 0; i < all.length; i++) {
      Object argument = arguments[i];
      if (argument != null) {
        all[i].add(argument, sign);
      }
    }
  }

  void addAll(Accumulators others, int sign) {
    for (int i = 0; i < all.length; i++) {
      partial(i).addAll(others.partial(i), sign);
    }
  }

  long heapBytes() {
    long bytes = 40;
    for (Accumulator each : all) {
      bytes += each.heapBytes();
    }
    return bytes;
  }

  void write(ByteBuf out) {
    for (Accumulator each : all) {
      each.write(out);
    }
  }

  void read(ByteBuf in) {
    for (Accumulator each : all) {
      each.read(in);
    }
  }
}
