package io.pgreflex.postgres;

import java.util.Collections;
import java.util.List;

/**
 * Confirms a slot's position without standing in for a synchronous standby.
 *
 * <p>A confirmation is a flush position. If {@code synchronous_standby_names} matches this
 * connection, the server then releases every commit up to there that waits for a standby. Such a
 * commit still holds the lock on its transaction id. So a position is confirmed only once all the
 * transactions have ended that were running after it was read. That costs no WAL, as the slot keeps
 * all that a running transaction has written anyway.
 */
public final class SlotConfirmer {
  // Any name may be ours, since a dsn can set application_name.
  private static final String MAY_BE_WAITING =
      """
      SELECT transactionid FROM pg_locks WHERE locktype = 'transactionid' AND granted
        AND current_setting('synchronous_standby_names') <> ''""";

  private final ReplicationStream stream;
  private final CatalogConnection server;
  private long wanted;
  private long confirmed;
  // The position that is confirmed once these transactions have ended.
  private long candidate;
  private List<String> awaited = List.of();

  public SlotConfirmer(ReplicationStream stream, CatalogConnection server) {
    this.stream = stream;
    this.server = server;
  }

  /** Lets the slot move on to {@code lsn}: now, or at a later {@link #retry}. */
  public synchronized void confirm(long lsn) {
    wanted = Math.max(wanted, lsn);
    retry();
  }

  public synchronized void retry() {
    if (confirmed == wanted) {
      return;
    }
    List<String> running = server.texts(MAY_BE_WAITING);
    if (running.isEmpty() || Collections.disjoint(awaited, running)) {
      long safe = running.isEmpty() ? wanted : candidate;
      if (safe > confirmed) {
        stream.confirm(safe);
        confirmed = safe;
      }
      candidate = wanted;
      awaited = running;
    }
  }
}
