package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the keys of the rows that a query or a kept table holds, to find those that are gone. */
public interface HeldKeys {
  HeldKeys NONE = (table, from) -> new Page(List.of(), null);

  /** {@code next} is where the following page starts, or null after the last. */
  record Page(List<List<String>> keys, @Nullable List<String> next) {}

  /** {@code from} is null for the first page. */
  Page page(Relation table, @Nullable List<String> from);

  /** Those of its keys that are not just another spelling of the source's {@code others}. */
  default List<List<String>> unlike(
      Relation table, List<List<String>> keys, List<List<String>> others) {
    return keys;
  }
}
