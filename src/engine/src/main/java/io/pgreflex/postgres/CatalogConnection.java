package io.pgreflex.postgres;

import java.util.List;

/** Runs queries on a database's catalog, as it is now or as a snapshot sees it. */
@FunctionalInterface
public interface CatalogConnection {
  /** Runs statements that have no parameters, with only {@code pg_catalog} on the search path. */
  List<ResultRow> query(String sql);

  /** Runs a query that gives one row. */
  default ResultRow row(String sql) {
    return query(sql).get(0);
  }

  /** The first column of each row. */
  default List<String> texts(String sql) {
    return query(sql).stream().map(row -> row.text(0)).toList();
  }
}
