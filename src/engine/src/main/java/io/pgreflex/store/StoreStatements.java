package io.pgreflex.store;

import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements on one of the store's connections. */
interface StoreStatements {
  List<ResultRow> query(String sql, @Nullable Object... parameters);

  /** Runs a statement that returns one bytea column. */
  List<ByteBuffer> blobs(String sql, @Nullable Object... parameters);
}
