package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.ValueCodec;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import java.util.function.Predicate;

/**
 * The rows of one side of a join, by a hash of their join key. A key has one entry, or pages of
 * them, among which its rows are divided by linear hashing. So a change costs the same however many
 * rows share its key.
 */
final class JoinIndex implements StateCodec<Object> {
  private static final int ONE_ENTRY = 0;

  private final Operator input;
  private final ValueCodec codec;
  private final StateMap<Object> pages;

  JoinIndex(Operator input, ValueStorage values) {
    this.input = input;
    codec = values.codec();
    pages = values.storage().newMap(this);
  }

  void add(RowId key, OperatorRow row) {
    Object entry = input.indexEntry(row);
    if (entry == null) {
      return;
    }
    Object held = pages.get(key.variant(0));
    if (held == null) {
      pages.put(key.variant(0), entry);
      return;
    }
    IndexPage first = asPage(held);
    int number = pageOf(hash(row.id()), first.pages);
    IndexPage page = page(key, first, number);
    page.add(entry, hash(row.id()));
    store(key, number, page);
    if (page.isOverfull()) {
      resize(key, first, first.pages + 1);
    }
  }

  void remove(RowId key, OperatorRow row) {
    if (input.indexEntry(row) == null) {
      return;
    }
    if (!(pages.get(key.variant(0)) instanceof IndexPage first)) {
      pages.remove(key.variant(0));
      return;
    }
    int hash = hash(row.id());
    int number = pageOf(hash, first.pages);
    IndexPage page = page(key, first, number);
    for (int i = 0; i < page.size(); i++) {
      if (page.hash(i) == hash && input.idOf(page.entry(i)).equals(row.id())) {
        page.remove(i);
        break;
      }
    }
    store(key, number, page);
    for (IndexPage last = page; last.size() == 0 && first.pages > 1; ) {
      resize(key, first, first.pages - 1);
      last = page(key, first, first.pages - 1);
    }
  }

  /** Tests the rows of a key until one passes. */
  boolean anyMatch(RowId key, Predicate<OperatorRow> test) {
    return visit(key, test, false);
  }

  /** Tests every row of a key, and says whether any passed. */
  boolean forEach(RowId key, Predicate<OperatorRow> test) {
    return visit(key, test, true);
  }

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
    } else {
      writeEntry(held, out.writeInt(ONE_ENTRY));
    }
  }

  @Override
  public Object read(RowId id, ByteBuf in) {
    int count = in.readInt();
    if (count == ONE_ENTRY) {
      return readEntry(in);
    }
    IndexPage page = new IndexPage();
    page.pages = count;
    for (int size = in.readInt(); page.size() < size; ) {
      Object entry = readEntry(in);
      page.add(entry, hash(input.idOf(entry)));
    }
    return page;
  }

  private boolean visit(RowId key, Predicate<OperatorRow> test, boolean all) {
    Object held = pages.get(key.variant(0));
    if (!(held instanceof IndexPage first)) {
      return held != null && test.test(input.rowOf(held));
    }
    boolean any = false;
    for (int number = 0; number < first.pages && (all || !any); number++) {
      IndexPage page = page(key, first, number);
      for (int i = 0; i < page.size() && (all || !any); i++) {
        any |= test.test(input.rowOf(page.entry(i)));
      }
    }
    return any;
  }

  /** Adds or removes the last page. It shares its rows with one earlier page, and with no other. */
  private void resize(RowId key, IndexPage first, int count) {
    int last = Math.max(count, first.pages) - 1;
    int earlier = last - Integer.highestOneBit(last);
    IndexPage lastPage = page(key, first, last);
    IndexPage earlierPage = page(key, first, earlier);
    if (count > first.pages) {
      earlierPage.moveTo(lastPage, hash -> pageOf(hash, count) == last);
    } else {
      lastPage.moveTo(earlierPage, any -> true);
    }
    first.pages = count;
    store(key, last, lastPage);
    store(key, earlier, earlierPage);
    store(key, 0, first);
  }

  private IndexPage page(RowId key, IndexPage first, int number) {
    return number == 0
        ? first
        : pages.get(key.variant(number)) instanceof IndexPage page ? page : new IndexPage();
  }

  private void store(RowId key, int number, IndexPage page) {
    if (page.size() == 0 && page.pages == 1) {
      pages.remove(key.variant(number));
    } else {
      pages.put(key.variant(number), page);
    }
  }

  private IndexPage asPage(Object held) {
    if (held instanceof IndexPage page) {
      return page;
    }
    IndexPage page = new IndexPage();
    page.add(held, hash(input.idOf(held)));
    return page;
  }

  private void writeEntry(Object entry, ByteBuf out) {
    codec.write(entry instanceof OperatorRow row ? row.flat() : entry, out);
  }

  private Object readEntry(ByteBuf in) {
    Object value = requireNonNull(codec.read(in));
    return value instanceof byte[] ? value : OperatorRow.ofFlat(value);
  }

  private static int hash(RowId id) {
    return (int) id.low();
  }

  private static int pageOf(int hash, int pages) {
    int half = Integer.highestOneBit(pages);
    int number = hash & (2 * half - 1);
    return number < pages ? number : number - half;
  }
}
