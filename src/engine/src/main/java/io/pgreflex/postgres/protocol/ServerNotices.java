package io.pgreflex.postgres.protocol;

import io.pgreflex.postgres.dsn.Endpoint;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/** Logs the NoticeResponses of one connection. */
final class ServerNotices {
  private static final Logger LOG = Logger.getLogger(ServerNotices.class);
  // A procedure may warn of every row.
  private static final int MAX_WARNINGS = 20;

  private final Set<String> logged = new HashSet<>();

  /** Logs a warning once. A lesser notice is logged only at the level debug. */
  void log(Endpoint server, ByteBuffer body) {
    Map<Character, String> fields = PostgresFailures.fields(body);
    String message = fields.getOrDefault('M', "").replaceAll("\\p{Cc}+", " ");
    // Class 57P says that the server is going down, which the loss of the connection reports.
    boolean warns =
        "WARNING".equals(fields.get('V')) && !fields.getOrDefault('C', "").startsWith("57P");
    if (warns && logged.size() < MAX_WARNINGS && logged.add(message)) {
      LOG.warnf("%s warns: %.500s (SQLSTATE %s).", server, message, fields.get('C'));
    } else {
      LOG.debugf("%s says: %.500s", server, message);
    }
  }
}
