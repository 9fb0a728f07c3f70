package io.pgreflex.migration;

import io.pgreflex.testkit.TestDatabase;

/** Builds the query by which a test compares a kept table with its source. */
final class Mirrored {
  private Mirrored() {}

  /** It names the source's present columns, since the kept table may have more. */
  static String rowsOf(TestDatabase source, String table) {
    String columns =
        source.value(
            "SELECT string_agg(quote_ident(attname) || '::text', ', ' ORDER BY attnum) FROM pg_attribute"
                + " WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped"
                    .formatted(table));
    return "SELECT " + columns + " FROM " + table;
  }
}
