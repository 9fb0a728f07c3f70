package io.pgreflex.pipeline.query;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.query.Query;
import io.pgreflex.query.state.RowStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of the rows that a query keeps. */
record QueryKeys(Query query) implements HeldKeys {
  private static final int PAGE = 2000;

  @Override
  public Page page(Relation table, @Nullable List<String> from) {
    List<List<String>> keys = new ArrayList<>();
    int segment = from == null ? 0 : Integer.parseInt(from.get(0));
    while (segment < RowStore.SEGMENTS && keys.size() < PAGE) {
      query.heldKeys(table, segment++, keys::add);
    }
    return new Page(keys, segment < RowStore.SEGMENTS ? List.of(String.valueOf(segment)) : null);
  }
}
