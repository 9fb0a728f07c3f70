package io.pgreflex.postgres;

import java.util.Map;
import java.util.TreeMap;

/**
 * The limits that a session's connection counts against.
 *
 * @param serverId the same for every session of one running server, however its address is spelled
 * @param named the {@code CONNECTION LIMIT} of the role and of the database, where one is set, by a
 *     name such as "role app"
 */
public record ConnectionLimits(String serverId, long maxConnections, Map<String, Long> named) {
  private static final String LIMITS =
      """
      SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_setting('port'),
             current_setting('max_connections'), 'role ' || rolname, rolconnlimit, 'database ' || datname, datconnlimit
      FROM pg_catalog.pg_roles, pg_catalog.pg_database WHERE rolname = session_user AND datname = current_database()
      """;

  public static ConnectionLimits read(Session session) {
    ResultRow row = session.script(LIMITS).get(0);
    Map<String, Long> named =
        new TreeMap<>(Map.of(row.text(2), row.number(3), row.text(4), row.number(5)));
    named.values().removeIf(limit -> limit < 0);
    return new ConnectionLimits(row.text(0), row.number(1), named);
  }
}
