package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.ValueCodec;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;

/**
 * For what a {@link JoinIndex} holds under an id: one entry, a page, or the count of an overflow.
 */
record IndexCodec(Operator input, ValueCodec codec) implements StateCodec<Object> {
  private static final int ONE_ENTRY = 0;
  private static final int OVERFLOWED = -1;

  @Override
  public long heapBytes(Object held) {
    return held instanceof IndexPage page ? page.heapBytes() : IndexPage.heapBytes(held);
  }

  @Override
  public void write(Object held, ByteBuf out) {
    if (held instanceof IndexPage page) {
      out.writeInt(page.pages).writeInt(page.size());
      for (int i = 0; i < page.size(); i++) {
        writeEntry(page.entry(i), out);
      }
    } else if (held instanceof IndexOverflow.Count count) {
      out.writeInt(OVERFLOWED).writeLong(count.rows());
    } else {
      writeEntry(held, out.writeInt(ONE_ENTRY));
    }
  }

  @Override
  public Object read(RowId id, ByteBuf in) {
    int count = in.readInt();
    if (count == ONE_ENTRY) {
      return readEntry(in);
    } else if (count == OVERFLOWED) {
      return new IndexOverflow.Count(in.readLong());
    }
    IndexPage page = new IndexPage();
    page.pages = count;
    for (int size = in.readInt(); page.size() < size; ) {
      Object entry = readEntry(in);
      page.add(entry, IndexPage.hashOf(input.idOf(entry)));
    }
    return page;
  }

  private void writeEntry(Object entry, ByteBuf out) {
    codec.write(entry instanceof OperatorRow row ? row.flat() : entry, out);
  }

  private Object readEntry(ByteBuf in) {
    Object value = requireNonNull(codec.read(in));
    return value instanceof byte[] ? value : OperatorRow.ofFlat(value);
  }
}
