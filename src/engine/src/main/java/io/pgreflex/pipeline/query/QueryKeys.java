package io.pgreflex.pipeline.query;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.query.KeptRowAudit;
import io.pgreflex.query.Query;
import io.pgreflex.query.state.StateMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of the rows that a query keeps. */
record QueryKeys(Query query) implements HeldKeys {
  private static final int PAGE = 2000;

  @Override
  public Page page(Relation table, @Nullable List<String> from) {
    KeptRowAudit kept = query.audit(table);
    int start = from == null ? 0 : Integer.parseInt(from.get(0));
    int end = start + StateMap.slicesWith(PAGE, kept.rows());
    return new Page(
        kept.keysIn(start, end), end < StateMap.SLICES ? List.of(String.valueOf(end)) : null);
  }
}
