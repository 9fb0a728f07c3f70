package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.query.Query;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a query's rows in one range of ids. It takes one pass over the result to make, and then
 * follows the changes, so looking again or turning the page costs the query nothing.
 */
final class ResultWindow {
  private static final long MAX_BYTES = 4 * 1024 * 1024;
  private static final int ROW_OVERHEAD = 160;

  private final Relation shape;
  private final HostClock clock;
  private final NavigableMap<UUID, Tuple> rows = new TreeMap<>();
  // The range lies strictly between these, and null is no bound.
  private final @Nullable UUID start;
  private @Nullable UUID end;
  private long bytes;
  private long total;
  private long seenAt;

  ResultWindow(Query query, @Nullable UUID start, HostClock clock) {
    this.clock = clock;
    this.seenAt = clock.nanos();
    this.shape = query.result();
    this.start = start;
    total = query.scan(this::covers, this::put);
  }

  void apply(Event change) {
    total += (change.after() == null ? 0 : 1) - (change.before() == null ? 0 : 1);
    UUID id = change.identity();
    if (covers(id)) {
      put(id, change.after());
    }
  }

  /** Whether the window has the page. A page cut short by memory counts, if it has any row. */
  boolean has(@Nullable UUID after, int limit) {
    if (start != null && (after == null || after.compareTo(start) < 0)) {
      return false;
    }
    int needed = Objects.equals(after, start) ? 1 : limit;
    return end == null || following(after).keySet().stream().limit(needed).count() == needed;
  }

  ResultRows page(@Nullable UUID after, int limit) {
    seenAt = clock.nanos();
    NavigableMap<UUID, Tuple> page = new TreeMap<>();
    Iterator<Map.Entry<UUID, Tuple>> rest = following(after).entrySet().iterator();
    while (page.size() < limit && rest.hasNext()) {
      Map.Entry<UUID, Tuple> row = rest.next();
      page.put(row.getKey(), row.getValue());
    }
    return new ResultRows(shape, page, total, rest.hasNext() || end != null);
  }

  boolean isUnseenFor(Duration time) {
    return clock.hasElapsed(time, seenAt);
  }

  private NavigableMap<UUID, Tuple> following(@Nullable UUID after) {
    return after == null ? rows : rows.tailMap(after, false);
  }

  private boolean covers(UUID id) {
    return (start == null || id.compareTo(start) > 0) && (end == null || id.compareTo(end) < 0);
  }

  private void put(UUID id, @Nullable Tuple row) {
    bytes += size(row) - size(row == null ? rows.remove(id) : rows.put(id, row));
    while (bytes > MAX_BYTES && rows.size() > 1) {
      end = rows.lastKey();
      bytes -= size(rows.remove(end));
    }
  }

  private static long size(@Nullable Tuple row) {
    return row == null ? 0 : ROW_OVERHEAD + row.bytes().length + (long) Integer.BYTES * row.size();
  }
}
