package io.pgreflex.store;

import io.pgreflex.event.Hash;
import java.time.Duration;

/** The right to run a source: an advisory lock, which the server frees when its holder dies. */
public final class Lease {
  /** A holder must {@link #renew} well within this time, or a standby takes it for frozen. */
  public static final Duration TERM = Duration.ofSeconds(10);

  // Advisory locks with two keys cannot collide with the more common ones that have a single key.
  private static final int CLASS = 0x70677278;
  private static final String HOLDER =
      """
      FROM pg_locks l JOIN pg_stat_activity a USING (pid)
      WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 2
        AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND l.classid = $1 AND l.objid = $2
      """;

  private final Link link;
  private final int key;

  Lease(Link link, String source) {
    this.link = link;
    this.key = Long.hashCode(Hash.of(source)) & Integer.MAX_VALUE;
  }

  public boolean tryAcquire() {
    return link.query("SELECT pg_try_advisory_lock($1, $2)", CLASS, key).get(0).isTrue(0);
  }

  public void renew() {
    link.ping();
  }

  public boolean isHeld() {
    return !link.query("SELECT " + HOLDER, CLASS, key).isEmpty();
  }

  /** Ends the holder's session if the server has been waiting for it for a whole term. */
  public void evictIfSilent() {
    link.query(
        "SELECT pg_terminate_backend(pid) "
            + HOLDER
            + "AND a.wait_event_type = 'Client' AND a.state_change < now() - $3::interval",
        CLASS,
        key,
        TERM);
  }
}
