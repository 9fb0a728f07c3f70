package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Comparator;

/**
 * A page of a {@link SortedMultiset}. In a leaf, each value has its number of occurrences.
 * Otherwise it has the number of a page whose values are not less than it, and the first value
 * means nothing.
 */
final class TreePage {
  private static final int MAX_VALUES = 48;
  private static final int MIN_TO_SPLIT = 4;
  private static final long MAX_BYTES = 1 << 14;
  private static final int FIXED_BYTES = 72;
  private static final int SLOT_BYTES = 12;

  final boolean isLeaf;
  private Object[] values = new Object[2];
  private long[] numbers = new long[2];
  private int size;
  private long valueBytes;

  TreePage(boolean isLeaf) {
    this.isLeaf = isLeaf;
  }

  static TreePage read(ValueCodec codec, ByteBuf in) {
    TreePage page = new TreePage(in.readBoolean());
    for (int count = in.readInt(); page.size < count; ) {
      page.insert(page.size, requireNonNull(codec.read(in)), in.readLong());
    }
    return page;
  }

  void write(ValueCodec codec, ByteBuf out) {
    out.writeBoolean(isLeaf).writeInt(size);
    for (int i = 0; i < size; i++) {
      codec.write(values[i], out);
      out.writeLong(numbers[i]);
    }
  }

  int size() {
    return size;
  }

  Object value(int index) {
    return values[index];
  }

  long number(int index) {
    return numbers[index];
  }

  long heapBytes() {
    return FIXED_BYTES + (long) SLOT_BYTES * values.length + valueBytes;
  }

  /** As {@link Arrays#binarySearch}. */
  int search(Object value, Comparator<Object> order) {
    return Arrays.binarySearch(values, isLeaf ? 0 : 1, size, value, order);
  }

  /** Adds to the occurrences of a leaf's value. */
  void count(Object value, long times, Comparator<Object> order) {
    int at = search(value, order);
    if (at < 0) {
      insert(-at - 1, value, times);
    } else if (numbers[at] + times == 0) {
      remove(at);
    } else {
      numbers[at] += times;
    }
  }

  void insert(int index, Object value, long number) {
    if (size == values.length) {
      values = Arrays.copyOf(values, size + size / 2);
      numbers = Arrays.copyOf(numbers, values.length);
    }
    System.arraycopy(values, index, values, index + 1, size - index);
    System.arraycopy(numbers, index, numbers, index + 1, size - index);
    values[index] = value;
    numbers[index] = number;
    size++;
    valueBytes += HeapSize.of(value);
  }

  void remove(int index) {
    valueBytes -= HeapSize.of(values[index]);
    size--;
    System.arraycopy(values, index + 1, values, index, size - index);
    System.arraycopy(numbers, index + 1, numbers, index, size - index);
    Arrays.fill(values, size, size + 1, null);
  }

  boolean isOverfull() {
    return size > MAX_VALUES || (size >= MIN_TO_SPLIT && valueBytes > MAX_BYTES);
  }

  /** Moves its later half to a new page. */
  TreePage split() {
    TreePage later = new TreePage(isLeaf);
    int kept = size / 2;
    for (int i = kept; i < size; i++) {
      later.insert(later.size, values[i], numbers[i]);
    }
    Arrays.fill(values, kept, size, null);
    size = kept;
    valueBytes -= later.valueBytes;
    return later;
  }
}
