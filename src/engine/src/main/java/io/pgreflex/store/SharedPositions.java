package io.pgreflex.store;

import static java.util.stream.Collectors.toMap;

import java.util.Map;

/**
 * How far a shared source has read each of its parts, to check the broker's own record against.
 * Every host writes those of the parts that it reads.
 */
public final class SharedPositions extends SourceRows {
  private static final String INSERT =
      "INSERT INTO pgreflex.shared_positions VALUES ($1, $2, $3) ON CONFLICT (source, part) DO ";

  SharedPositions(StoreConnection connection, String source) {
    super(connection, source);
  }

  public Map<String, String> all() {
    String sql = "SELECT part, position FROM pgreflex.shared_positions WHERE source = $1";
    return query(sql).stream().collect(toMap(row -> row.text(0), row -> row.text(1)));
  }

  /** Saves all of them, or none. Those already there are kept unless {@code replace} is set. */
  public void save(Map<String, String> positions, boolean replace) {
    String sql = INSERT + (replace ? "UPDATE SET position = excluded.position" : "NOTHING");
    // In one order, so that two hosts cannot deadlock.
    var sorted = positions.entrySet().stream().sorted(Map.Entry.comparingByKey()).toList();
    connection.each(sorted, sql, each -> new Object[] {source, each.getKey(), each.getValue()});
  }
}
