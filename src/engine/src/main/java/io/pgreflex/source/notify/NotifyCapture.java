package io.pgreflex.source.notify;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Hash;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.source.MessageCapture;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the notifications, each as a transaction of its own. Nothing can be read again, so a
 * capture starts beyond every earlier position, with a gap on each channel.
 */
final class NotifyCapture implements MessageCapture {
  private static final Logger LOG = Logger.getLogger(NotifyCapture.class);
  private static final Duration WAIT = Duration.ofMillis(100);
  // Far more than can have been handed on since a bookmark was saved.
  private static final long RESTART_STEP = 1L << 32;
  private static final int CLOCK_SHIFT = 20;

  private final String id;
  private final NotifyListener listener;
  private final Map<String, Relation> relations = new LinkedHashMap<>();
  private final Position start;
  private long lsn;

  NotifyCapture(
      String id, List<String> channels, @Nullable Bookmark saved, NotifyListener listener) {
    this.id = id;
    this.listener = listener;
    List<ColumnDefinition> columns = MessageEvents.shape(id, ColumnType.TEXT).columns();
    // Named for its channel, so that a route can choose it.
    channels.forEach(
        name -> relations.put(name, new Relation(id, "", name, columns, List.of(), false)));
    // The step guards against a clock that goes back, and the clock against a restored store.
    Position last = saved == null ? Position.ORIGIN : saved.position();
    lsn = Math.max(last.lsn() + RESTART_STEP, System.currentTimeMillis() << CLOCK_SHIFT);
    start = new Position(last.era(), lsn, 0);
  }

  @Override
  public Bookmark start() {
    return new Bookmark(start, "");
  }

  @Override
  public boolean convertsText() {
    return listener.convertsText();
  }

  @Override
  public EventBatch read() {
    List<Event> events = new ArrayList<>();
    if (lsn == start.lsn()) {
      addGaps(events);
    } else {
      NotificationBuffer.Taken taken = listener.buffer().take(WAIT);
      taken.notifications().forEach(each -> events.add(message(each)));
      if (taken.dropped() > 0) {
        LOG.warnf(
            "Source %s dropped %d notifications, which came faster than they could be handed on.",
            id, taken.dropped());
        addGaps(events);
      }
    }
    return new EventBatch(events, new Position(start.era(), lsn, 0), false);
  }

  @Override
  public void check() {
    listener.check();
  }

  @Override
  public void close() {
    listener.close();
  }

  /** Each message has its own key, so a parked one holds up no other, not even an equal one. */
  private Event message(Notification notification) {
    Commit commit = new Commit(id, start.era(), lsn++, notification.micros());
    Relation shape = requireNonNull(relations.get(notification.channel()));
    return MessageEvents.of(commit, 0, shape, notification.row(), Hash.of(Long.toString(lsn)));
  }

  private void addGaps(List<Event> events) {
    for (Relation shape : relations.values()) {
      events.add(
          MessageEvents.gap(new Commit(id, start.era(), lsn++, Notification.now()), 0, shape));
    }
  }
}
