package io.pgreflex.query.expression;

import io.netty.buffer.ByteBuf;
import java.util.Comparator;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A sorted multiset of any size, as a B-tree. This object is the root, and is stored with its
 * owner. Most instances hold one distinct value, and then have no page at all.
 */
public final class SortedMultiset {
  private static final int FIXED_BYTES = 48;

  private final Comparator<Object> order;
  private final ValueStorage pages;
  private @Nullable Object only;
  private long onlyBytes;
  private long count;
  private @Nullable TreePage root;

  public SortedMultiset(ValueStorage pages) {
    this(ValueOrder::compareExactly, pages);
  }

  public SortedMultiset(Comparator<Object> order, ValueStorage pages) {
    this.order = order;
    this.pages = pages;
  }

  /** Adds occurrences of a value, or removes them if the number is negative. */
  public void add(Object value, long times) {
    if (root != null) {
      var unused = add(root, value, times);
      rebalance(root);
    } else if (only == null) {
      setOnly(value, times);
    } else if (order.compare(only, value) != 0) {
      root = new TreePage(true);
      root.insert(0, only, count);
      root.count(value, times, order);
      setOnly(null, 0);
    } else if (count + times == 0) {
      setOnly(null, 0);
    } else {
      count += times;
    }
  }

  public boolean isEmpty() {
    return root == null && only == null;
  }

  public @Nullable Object first() {
    return root == null ? only : end(root, false);
  }

  public @Nullable Object last() {
    return root == null ? only : end(root, true);
  }

  /** The first value that equals this one in a coarser order. */
  public @Nullable Object firstEqual(Object value, Comparator<Object> coarser) {
    Object found =
        root == null
            ? only
            : ceiling(root, value, (held, sought) -> coarser.compare(held, sought) < 0 ? -1 : 1);
    return found != null && coarser.compare(found, value) == 0 ? found : null;
  }

  /** Visits each distinct value in order, with its number of occurrences. */
  public void forEach(ObjLongConsumer<Object> action) {
    if (root != null) {
      visit(root, action, false);
    } else if (only != null) {
      action.accept(only, count);
    }
  }

  /** The same, and leaves it empty. */
  public void drain(ObjLongConsumer<Object> action) {
    if (root != null) {
      visit(root, action, true);
    } else {
      forEach(action);
    }
    root = null;
    setOnly(null, 0);
  }

  /** Of the root alone. */
  public long heapBytes() {
    return FIXED_BYTES + (root == null ? onlyBytes : root.heapBytes());
  }

  public void write(ByteBuf out) {
    out.writeBoolean(root != null);
    if (root != null) {
      root.write(pages.codec(), out);
    } else {
      pages.codec().write(only, out);
      out.writeLong(count);
    }
  }

  /** Call it on an empty one. */
  public void read(ByteBuf in) {
    if (in.readBoolean()) {
      root = TreePage.read(pages.codec(), in);
    } else {
      setOnly(pages.codec().read(in), in.readLong());
    }
  }

  /** Returns whether this page has changed, in which case the caller must store it. */
  private boolean add(TreePage page, Object value, long times) {
    if (page.isLeaf) {
      page.count(value, times, order);
      return true;
    }
    int at = page.search(value, order);
    int index = at >= 0 ? at : -at - 2;
    long number = page.number(index);
    TreePage child = pages.page(number);
    if (!add(child, value, times)) {
      return false;
    } else if (child.size() == 0) {
      page.remove(index);
      pages.remove(number);
      return true;
    }
    TreePage later = child.isOverfull() ? child.split() : null;
    pages.put(number, child);
    if (later != null) {
      page.insert(index + 1, later.value(0), pages.add(later));
    }
    return later != null;
  }

  private void rebalance(TreePage top) {
    if (top.isOverfull()) {
      TreePage later = top.split();
      TreePage parent = new TreePage(false);
      parent.insert(0, top.value(0), pages.add(top));
      parent.insert(1, later.value(0), pages.add(later));
      root = parent;
    } else if (top.size() == 1 && top.isLeaf) {
      setOnly(top.value(0), top.number(0));
      root = null;
    } else if (top.size() == 1) {
      TreePage child = pages.page(top.number(0));
      root = child;
      pages.remove(top.number(0));
      rebalance(child);
    }
  }

  private Object end(TreePage page, boolean last) {
    int index = last ? page.size() - 1 : 0;
    return page.isLeaf ? page.value(index) : end(pages.page(page.number(index)), last);
  }

  /** The comparator must find no two values equal. */
  private @Nullable Object ceiling(TreePage page, Object value, Comparator<Object> before) {
    int next = -page.search(value, before) - 1;
    if (page.isLeaf) {
      return next < page.size() ? page.value(next) : null;
    }
    Object found = ceiling(pages.page(page.number(next - 1)), value, before);
    return found != null || next == page.size() ? found : end(pages.page(page.number(next)), false);
  }

  private void visit(TreePage page, ObjLongConsumer<Object> action, boolean frees) {
    for (int i = 0; i < page.size(); i++) {
      if (page.isLeaf) {
        action.accept(page.value(i), page.number(i));
      } else {
        visit(pages.page(page.number(i)), action, frees);
        if (frees) {
          pages.remove(page.number(i));
        }
      }
    }
  }

  private void setOnly(@Nullable Object value, long times) {
    only = value;
    onlyBytes = HeapSize.of(value);
    count = times;
  }
}
