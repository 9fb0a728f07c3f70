package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.UUID;
import java.util.function.BiConsumer;

/** The rows that a query's followers hold, while the query itself has been replaced. */
public interface FormerResult {
  Relation shape();

  /** Passes on each row with its identity. */
  void forEach(BiConsumer<UUID, Tuple> rows);
}
