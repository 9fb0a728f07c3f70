package io.pgreflex.testing;

import io.pgreflex.api.Change;
import io.pgreflex.api.Message;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * How the test kit gets events of the host's own classes. The engine implements it; tests do not
 * use it.
 */
public interface TestEvents {
  /** A column, with its type as in SQL. */
  record TestColumn(String name, String type, boolean isKey) {}

  /**
   * @param schema null for a query's result
   */
  record TestShape(
      @Nullable String schema, String name, List<TestColumn> columns, boolean wholeOldRow) {}

  static TestEvents find() {
    return ServiceLoader.load(TestEvents.class, TestEvents.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The test kit needs io.pgreflex:pgreflex-engine on the class path."));
  }

  Change change(
      TestShape shape,
      Operation operation,
      @Nullable Object @Nullable [] before,
      @Nullable Object @Nullable [] after);

  Change backfill(TestShape shape, @Nullable Object[] row);

  Transaction transaction(Iterator<Change> changes);

  Message message(String body, Map<String, ?> headers);
}
