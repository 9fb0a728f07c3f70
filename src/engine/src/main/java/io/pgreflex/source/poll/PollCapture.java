package io.pgreflex.source.poll;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Hash;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.source.MessageCapture;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A poll finds the last row, waits for the {@link OpenTransactions} to end, and reads up to it. */
final class PollCapture implements MessageCapture {
  private static final Duration WAIT = Duration.ofMillis(100);

  private final String id;
  private final ControlConnection control;
  private final PolledTable polled;
  private final PollHistory history;
  private final Bookmark start;
  private final Duration interval;
  private final Relation shape;
  private final String headers;
  // The history as of the horizon.
  private PollHistory latest;
  private Position next;
  // Just past the last row that the latest poll saw.
  private Position horizon;
  private OpenTransactions olderTransactions;
  private long dueAt = System.nanoTime();

  PollCapture(
      String id, ControlConnection control, PollHistory history, Position from, Duration interval) {
    this.id = id;
    this.control = control;
    this.polled = history.polled();
    this.history = history;
    this.latest = history.at(from);
    this.start = new Bookmark(from, polled.toString(), latest.note(), null);
    this.interval = interval;
    shape = MessageEvents.shape(id, ColumnType.of("json", ColumnType.Kind.JSON));
    headers = ExactJson.write(Map.of("postgres.table", polled.schema() + "." + polled.table()));
    next = start.position();
    horizon = next;
    olderTransactions = new OpenTransactions(control);
  }

  @Override
  public Bookmark start() {
    return start;
  }

  @Override
  public boolean convertsText() {
    return control.transcoder().isNeeded();
  }

  @Override
  public EventBatch read() {
    if (next.isBefore(horizon) && olderTransactions.haveEnded(id)) {
      List<Event> events = page();
      next = events.isEmpty() ? horizon : events.get(events.size() - 1).position().next();
      return new EventBatch(events, next, false);
    }
    if (next.equals(horizon) && System.nanoTime() - dueAt >= 0) {
      poll();
    }
    // Also before transactions are listed: a backend reads the clock just before its lock shows.
    Backoff.sleep(WAIT);
    return new EventBatch(List.of(), next, false);
  }

  @Override
  public String lastCommit() {
    return latest.note();
  }

  @Override
  public SourceHistory history() {
    return history;
  }

  @Override
  public void close() {
    control.close();
  }

  private void poll() {
    dueAt = System.nanoTime() + interval.toNanos();
    List<ResultRow> newest = control.query(polled.last(next));
    latest.require(next);
    for (ResultRow last : newest) {
      horizon = new Position(next.era(), last.number(0), last.number(1)).next();
      latest = latest.at(horizon);
      olderTransactions = new OpenTransactions(control);
    }
  }

  /** An ordinal stands for a row's key, so the versions of one row are kept in order. */
  private List<Event> page() {
    List<Event> events = new ArrayList<>();
    long now = System.currentTimeMillis() * 1000;
    Transcoder transcoder = control.transcoder();
    for (ResultRow row : control.query(transcoder.asStored(true) + polled.page(next, horizon))) {
      Commit commit = new Commit(id, next.era(), row.number(0), now);
      var message = new Tuple.Builder(2).add(transcoder.convert(row.row()), 2).add(headers).build();
      events.add(MessageEvents.of(commit, row.number(1), shape, message, Hash.of(row.text(1))));
    }
    return events;
  }
}
