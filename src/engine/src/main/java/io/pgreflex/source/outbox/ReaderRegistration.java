package io.pgreflex.source.outbox;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A source's row in {@code pgstream.readers}, which holds back the removal of old events. */
record ReaderRegistration(Session session, long stream, String source) {
  private static final String OURS = " WHERE stream_id = $1 AND source = $2";
  // A new reader goes on from the others, so that renaming a source neither repeats nor skips.
  private static final String REGISTER =
      """
      INSERT INTO pgstream.readers (stream_id, source, retention, confirmed)
      SELECT $1, $2, $3, coalesce(max(confirmed), 1) FROM pgstream.readers WHERE stream_id = $1
      ON CONFLICT (stream_id, source) DO UPDATE SET retention = excluded.retention
      RETURNING token, confirmed""";
  // Commits expire in their order, and only once they are confirmed.
  private static final String LACKS =
      """
      SELECT NOT EXISTS (SELECT FROM pgstream.commits WHERE stream_id = $1 AND position = $3)
        AND ($3 >= confirmed OR EXISTS (SELECT FROM pgstream.commits WHERE stream_id = $1 AND position < $3))
      FROM pgstream.readers""";
  private static final int EXPIRE_AT_ONCE = 5000;
  private static final long EXPIRE_FOR_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Registers the reader, and returns where it starts. */
  Bookmark register(@Nullable Bookmark saved, boolean acceptGap, String retention) {
    session.query("INSERT INTO pgstream.streams (id) VALUES ($1) ON CONFLICT DO NOTHING", stream);
    ResultRow row = session.query(REGISTER, stream, source, retention).get(0);
    String token = row.text(0);
    if (saved == null) {
      return new Bookmark(new Position(0, row.number(1), 0), token);
    }
    long confirmed = row.number(1);
    long next = saved.position().lsn();
    // A position before the confirmed one means that the state was restored. One after a commit
    // that is gone means that the outbox was.
    boolean continues =
        saved.fingerprint().equals(token)
            && (next == confirmed || (next > confirmed && !lacks(next - 1)));
    if (continues && saved.gap() == null) {
      return saved;
    }
    if (!acceptGap) {
      // Lost commits can regrow, so a new token keeps that gap from being forgotten. A bookmark
      // that is behind stays so, and may be that of a host which has lost its lease.
      if (!continues && next > confirmed && saved.fingerprint().equals(token)) {
        session.query("UPDATE pgstream.readers SET token = DEFAULT" + OURS, stream, source);
      }
      throw Fault.gap(
          requireNonNullElse(
                  saved.gap(),
                  "The outbox no longer has the place of source %s in stream %d: it was dropped, it or the state was restored, or streamId has changed."
                      .formatted(source, stream))
              + " Events may have been missed.",
          "Check pgstream.subscriptions, then run `pgreflex resync --source " + source + "`.");
    }
    return new Bookmark(
        new Position(saved.position().nextEra(), continues ? next : confirmed, 0), token);
  }

  /** Whether the commit that had this position is gone, other than by expiring. */
  boolean lacks(long position) {
    return session.query(LACKS + OURS, stream, source, position).stream()
        .anyMatch(row -> row.isTrue(0));
  }

  /** Notes that all before a position is delivered, and removes what is old enough. */
  void release(long confirmed) {
    String sql = "UPDATE pgstream.readers SET confirmed = $3" + OURS + " AND confirmed < $3";
    session.query(sql, stream, source, confirmed);
    long deadline = System.nanoTime() + EXPIRE_FOR_NANOS;
    long removed;
    do {
      removed =
          session.query("SELECT pgstream.expire($1, $2)", stream, EXPIRE_AT_ONCE).get(0).number(0);
    } while (removed == EXPIRE_AT_ONCE && System.nanoTime() - deadline < 0);
  }

  boolean hasToken(String token) {
    String sql = "SELECT FROM pgstream.readers" + OURS + " AND token = $3";
    return !session.query(sql, stream, source, token).isEmpty();
  }

  /** How far the slot has been read through this publication, or 0. */
  long slotRead(String publication) {
    String sql = "SELECT lsn FROM pgstream.readers" + OURS + " AND publication = $3";
    List<ResultRow> rows = session.query(sql, stream, source, publication);
    return rows.isEmpty() ? 0 : Position.parse(rows.get(0).text(0));
  }

  /** Adds the statement that moves {@link #slotRead}. */
  StatementBatch saveSlotRead(StatementBatch batch, String publication, long lsn) {
    String sql = "UPDATE pgstream.readers SET publication = $3, lsn = $4" + OURS;
    return batch.add(sql, stream, source, publication, Position.format(lsn));
  }

  /** Unregisters from every stream, since the config may have named another before. */
  void leave() {
    session.query("DELETE FROM pgstream.readers WHERE source = $1", source);
  }
}
