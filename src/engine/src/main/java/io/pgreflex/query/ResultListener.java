package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Receives the changes of a query's result. */
public interface ResultListener {
  /** The identity stands for the matched rows' keys or the group, across restarts and resyncs. */
  void change(Operation operation, UUID identity, @Nullable Tuple before, @Nullable Tuple after);

  /**
   * Reports a row that cannot be evaluated, and is absent from the result until it changes. It is
   * reported once, by the commit that makes it fail, and before that commit's changes.
   *
   * @param cause an INSERT with ordinal 0, on a relation of the query's id whose one column {@code
   *     row} holds the variables of the offending row as JSON
   */
  void failure(UUID identity, String reason, Event cause);
}
