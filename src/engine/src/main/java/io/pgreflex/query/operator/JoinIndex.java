package io.pgreflex.query.operator;

import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateMap;
import java.util.function.Predicate;

/**
 * The rows of one side of a join, by a hash of their join key. A key has one entry, or pages of
 * them, among which its rows are divided by linear hashing. So a change costs the same however many
 * rows share its key.
 */
final class JoinIndex {

  private static final int OVERFLOW_FROM = 8;

  private final Operator input;

  private final StateMap<Object> pages;
  private final IndexOverflow overflow;

  JoinIndex(Operator input, ValueStorage values) {
    this.input = input;
    IndexCodec codec = new IndexCodec(input, values.codec());
    pages = values.storage().newMap(codec);
    overflow = new IndexOverflow(values.storage().newKeySpace(), codec);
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
    if (held instanceof IndexPage large
        && pages.hasEvicted()
        && (large.pages > 1 || large.size() >= OVERFLOW_FROM)) {
      held = moveToOverflow(key, large);
    }
    if (held instanceof IndexOverflow.Count count) {
      overflow.add(key, row.id(), entry);
      pages.put(key.variant(0), new IndexOverflow.Count(count.rows() + 1));
      return;
    }
    IndexPage first = asPage(held);
    int number = pageOf(IndexPage.hashOf(row.id()), first.pages);
    IndexPage page = page(key, first, number);
    page.add(entry, IndexPage.hashOf(row.id()));
    store(key, number, page);
    if (page.isOverfull()) {
      resize(key, first, first.pages + 1);
    }
  }

  void remove(RowId key, OperatorRow row) {
    if (input.indexEntry(row) == null) {
      return;
    }
    Object held = pages.get(key.variant(0));
    if (held instanceof IndexOverflow.Count count) {
      overflow.remove(key, row.id());
      if (count.rows() > 1) {
        pages.put(key.variant(0), new IndexOverflow.Count(count.rows() - 1));
        return;
      }
    }
    if (!(held instanceof IndexPage first)) {
      pages.remove(key.variant(0));
      return;
    }
    int hash = IndexPage.hashOf(row.id());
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

  private boolean visit(RowId key, Predicate<OperatorRow> test, boolean all) {
    Object held = pages.get(key.variant(0));
    if (!(held instanceof IndexPage || held instanceof IndexOverflow.Count)) {
      return held != null && test.test(input.rowOf(held));
    }
    boolean[] any = {false};
    Predicate<Object> visitor =
        entry -> {
          any[0] |= test.test(input.rowOf(entry));
          return all || !any[0];
        };
    if (held instanceof IndexPage first) {
      visitPages(key, first, visitor);
    } else {
      overflow.visit(key, visitor);
    }
    return any[0];
  }

  private void visitPages(RowId key, IndexPage first, Predicate<Object> visitor) {
    for (int number = 0; number < first.pages; number++) {
      IndexPage page = page(key, first, number);
      for (int i = 0; i < page.size(); i++) {
        if (!visitor.test(page.entry(i))) {
          return;
        }
      }
    }
  }

  private IndexOverflow.Count moveToOverflow(RowId key, IndexPage first) {
    long rows = 0;
    for (int number = 0; number < first.pages; number++) {
      IndexPage page = page(key, first, number);
      for (int i = 0; i < page.size(); i++, rows++) {
        overflow.add(key, input.idOf(page.entry(i)), page.entry(i));
      }
      pages.remove(key.variant(number));
    }
    return new IndexOverflow.Count(rows);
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
    page.add(held, IndexPage.hashOf(input.idOf(held)));
    return page;
  }

  private static int pageOf(int hash, int pages) {
    int half = Integer.highestOneBit(pages);
    int number = hash & (2 * half - 1);
    return number < pages ? number : number - half;
  }
}
