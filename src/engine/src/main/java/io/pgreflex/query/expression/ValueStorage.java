package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;

/** Where one query keeps values: its maps, their codec, and the pages of its sorted multisets. */
public final class ValueStorage {
  private final StateStorage storage;
  private final ValueCodec codec;
  private final StateMap<TreePage> pages;
  private long lastPage;

  public ValueStorage(StateStorage storage) {
    this.storage = storage;
    codec = new ValueCodec(storage);
    pages =
        storage.newMap(
            StateCodec.of(
                TreePage::heapBytes,
                (page, out) -> page.write(codec, out),
                (id, in) -> TreePage.read(codec, in)));
    storage.keep(out -> out.writeLong(lastPage), in -> lastPage = in.readLong());
  }

  public StateStorage storage() {
    return storage;
  }

  public ValueCodec codec() {
    return codec;
  }

  TreePage page(long number) {
    return requireNonNull(pages.get(idOf(number)));
  }

  void put(long number, TreePage page) {
    pages.put(idOf(number), page);
  }

  /** Returns its number. */
  long add(TreePage page) {
    put(++lastPage, page);
    return lastPage;
  }

  void remove(long number) {
    pages.remove(idOf(number));
  }

  private static RowId idOf(long number) {
    return RowId.ZERO.variant(number);
  }
}
