package io.pgreflex.store;

import io.pgreflex.postgres.ResultRow;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store's rows of one source. Its id is $1 in each statement that these methods run. */
abstract class SourceRows {
  static final String OF_ID = " WHERE source = $1 AND id = $2";

  final StoreConnection connection;
  final String source;

  SourceRows(StoreConnection connection, String source) {
    this.connection = connection;
    this.source = source;
  }

  final List<ResultRow> query(String sql, @Nullable Object... more) {
    return connection.query(sql, Stream.concat(Stream.of(source), Arrays.stream(more)).toArray());
  }

  final <T> List<T> list(Function<ResultRow, T> read, String sql, @Nullable Object... more) {
    return query(sql, more).stream().map(read).toList();
  }

  /** The first column of each row. */
  final List<String> texts(String sql, @Nullable Object... more) {
    return list(row -> row.text(0), sql, more);
  }

  final boolean exists(String sql, @Nullable Object... more) {
    return !query(sql, more).isEmpty();
  }
}
