package io.pgreflex.source.outbox;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;

/** Reads a stream's events in the order of its commits, a bounded part at a time. */
final class OutboxPageReader {
  private static final Logger LOG = Logger.getLogger(OutboxPageReader.class);
  private static final int MAX_ROWS = 4000;
  private static final int MAX_BYTES = 1 << 20;
  private static final int BODY = 0;
  private static final int HEADERS = 1;
  private static final int POSITION = 2;
  private static final int ORDINAL = 3;
  private static final int MICROS = 4;
  private static final int KEY = 5;
  private static final int FAILURE = 6;
  private static final String PAGE =
      """
      SELECT e.payload, coalesce(e.metadata, '{}'), c.position, e.seq - c.first_seq,
        (extract(epoch FROM c.committed_at) * 1e6)::bigint, coalesce(e.row_key, e.seq),
        CASE WHEN e.error IS NOT NULL THEN
          format('%s of subscription %s has failed: %s', e.id, e.payload ->> 'tg_name', e.error) END
      FROM pgstream.commits c, LATERAL (
        SELECT * FROM pgstream.events
        WHERE xid = c.xid AND seq >= c.first_seq + CASE c.position WHEN $2 THEN $3::bigint ELSE 0 END
          AND stream_id = c.stream_id AND created_at = c.created_at
        ORDER BY seq LIMIT $4) e
      WHERE c.stream_id = $1 AND c.position >= $2::bigint
      ORDER BY c.position, e.seq LIMIT $4""";

  private final OutboxSource outbox;
  private final Session session;
  private final Transcoder transcoder;
  private final Relation shape;
  private Position next;
  private int limit = MAX_ROWS;
  private long bytes;
  private boolean behind;

  OutboxPageReader(OutboxSource outbox, Session session, Position start) {
    this.outbox = outbox;
    this.session = session;
    this.shape = MessageEvents.shape(outbox.id(), ColumnType.JSONB);
    this.next = start;
    this.transcoder = Transcoder.of(session::script);
    transcoder.takeAsStored(session);
    // The tables grow and shrink faster than their statistics follow.
    session.set("enable_seqscan = off", "enable_bitmapscan = off", "enable_sort = off");
  }

  /** Whether more events are known to exist than {@link #next} has returned. */
  boolean isBehind() {
    return behind;
  }

  boolean convertsText() {
    return transcoder.isNeeded();
  }

  EventBatch next() {
    List<ResultRow> rows = fetch();
    if (rows.isEmpty()) {
      return new EventBatch(List.of(), new Position(next.era(), next.lsn(), 0), false);
    }
    int count = rowsToReturn(rows);
    long position = rows.get(count - 1).number(POSITION);
    boolean open = count < rows.size() && rows.get(count).number(POSITION) == position;
    behind |= count < rows.size();
    next =
        open
            ? new Position(next.era(), position, rows.get(count).number(ORDINAL))
            : new Position(next.era(), position + 1, 0);
    return new EventBatch(
        events(rows.subList(0, count)), new Position(next.era(), next.lsn(), 0), open);
  }

  void close() {
    session.close();
  }

  /** How many rows to return: whole transactions, or a part of one that leaves at least a row. */
  private int rowsToReturn(List<ResultRow> rows) {
    long first = rows.get(0).number(POSITION);
    long last = rows.get(rows.size() - 1).number(POSITION);
    if (first == last) {
      return behind ? rows.size() - 1 : rows.size();
    }
    boolean inParts = next.ordinal() > 0;
    long end = inParts ? first + 1 : behind ? last : last + 1;
    return (int) rows.stream().takeWhile(row -> row.number(POSITION) < end).count();
  }

  private List<ResultRow> fetch() {
    List<ResultRow> rows = new ArrayList<>();
    bytes = 0;
    StatementBatch page = session.batch();
    page.add(PAGE, outbox.settings().stream(), next.lsn(), next.ordinal(), limit);
    page.run(
        row -> {
          if (bytes < MAX_BYTES || rows.size() < 2) {
            rows.add(new ResultRow(row));
            bytes += row.bytes().length;
          }
        });
    behind = rows.size() == limit || (bytes >= MAX_BYTES && rows.size() >= 2);
    if (behind) {
      limit = bytes >= MAX_BYTES ? rows.size() : Math.min(MAX_ROWS, 2 * limit);
    }
    return rows;
  }

  private List<Event> events(List<ResultRow> rows) {
    List<Event> events = new ArrayList<>(rows.size());
    List<String> failures = new ArrayList<>();
    Commit commit = null;
    for (ResultRow stored : rows) {
      ResultRow row = new ResultRow(transcoder.convert(stored.row()));
      if (commit == null || commit.lsn() != row.number(POSITION)) {
        commit = new Commit(outbox.id(), next.era(), row.number(POSITION), row.number(MICROS));
      }
      if (row.row().isNull(FAILURE)) {
        Tuple message = new Tuple.Builder(2).add(row.row(), BODY).add(row.row(), HEADERS).build();
        events.add(MessageEvents.of(commit, row.number(ORDINAL), shape, message, row.number(KEY)));
      } else {
        failures.add(row.text(FAILURE));
      }
    }
    if (!failures.isEmpty()) {
      LOG.warnf(
          "Source %s: the event %.500s. %d failed events here are not delivered, and stay in pgstream.events with their error.",
          outbox.id(), failures.get(0), failures.size());
    }
    return events;
  }
}
