package io.pgreflex.source.postgres.stream;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.postgres.ResultRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes a tick arrive without writing anything that another reader of the WAL would see. An empty
 * transaction moves the WAL on. Once the stream has passed it, the tick is put between two records.
 */
final class WalTicks {
  private static final String NOW = "(extract(epoch FROM clock_timestamp()) * 1e6)::int8";
  // Records are aligned to 8 bytes, and a snapshot takes the last byte before one.
  private static final int BEFORE_RECORD = 4;

  private record Pending(long lsn, long micros) {}

  private final String source;
  private final CatalogConnection server;
  private final AtomicReference<@Nullable Pending> pending = new AtomicReference<>();
  private long reached;

  WalTicks(String source, CatalogConnection server, Position start) {
    this.source = source;
    this.server = server;
    this.reached = start.lsn();
  }

  long now() {
    return server.row("SELECT " + NOW).number(0);
  }

  /** Any thread may call this. At most one tick is pending. Returns the position that it needs. */
  long request() {
    // Having an id is what makes the transaction write a commit record.
    ResultRow row =
        server.row("SELECT " + NOW + ", pg_current_wal_insert_lsn(), pg_current_xact_id()");
    long lsn = Position.parse(row.text(1));
    pending.compareAndSet(null, new Pending(lsn, row.number(0)));
    return lsn + BEFORE_RECORD;
  }

  /** Must see every batch. Appends the pending tick to the first batch that has passed it. */
  EventBatch addTo(EventBatch batch) {
    Position next = batch.next();
    long lsn = next.lsn() - BEFORE_RECORD;
    boolean hasRoom = lsn >= reached && !batch.open();
    reached = next.lsn();
    Pending tick = pending.get();
    if (tick == null || !hasRoom || lsn < tick.lsn()) {
      return batch;
    }
    pending.set(null);
    List<Event> events = new ArrayList<>(batch.events());
    events.add(Event.tick(new Commit(source, next.era(), lsn, tick.micros())));
    return new EventBatch(events, next, false, batch.writers());
  }
}
