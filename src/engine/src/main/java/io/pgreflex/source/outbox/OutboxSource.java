package io.pgreflex.source.outbox;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Hash;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.ReplayableSource;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.SlotBlockers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens a source's stream of outbox events, and replays or removes it for an operator. */
public record OutboxSource(OutboxSettings settings, String id) implements ReplayableSource {
  private static final String SINCE =
      """
      SELECT position FROM pgstream.commits
      WHERE stream_id = $1 AND committed_at >= $2::timestamptz ORDER BY position LIMIT 1""";

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    // A stream that is left open would keep its slot, and hold up the server's shutdown.
    List<Runnable> closers = new ArrayList<>();
    try {
      Session reading = connect();
      closers.add(reading::close);
      Session checking = connect();
      closers.add(checking::close);
      if (saved == null && settings.delivery() == OutboxSettings.Delivery.REPLICATION) {
        SlotSequencer.requirePossible(this, reading);
      }
      OutboxSchema.install(reading);
      ReaderRegistration registration = registration(checking);
      Bookmark start =
          registration.register(saved, acceptGap, requireNonNullElse(settings.retention(), "7d"));
      Sequencer sequencer = Sequencer.open(this, reading);
      closers.add(sequencer::close);
      return new OutboxCapture(
          start, registration, sequencer, new OutboxPageReader(this, reading, start.position()));
    } catch (RuntimeException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  @Override
  public List<String> slotBlockers() {
    return SlotBlockers.of(settings.connection(), slot());
  }

  @Override
  public Position head(Bookmark saved) {
    try (Session session = connect()) {
      String sql =
          "SELECT coalesce(max(position) + 1, 0) FROM pgstream.commits WHERE stream_id = $1";
      return new Position(
          saved.position().era(), session.query(sql, settings.stream()).get(0).number(0), 0);
    }
  }

  @Override
  public void history(Instant since, Instant until, Position end, Consumer<List<Event>> events) {
    try (Session session = connect()) {
      List<ResultRow> first = session.query(SINCE, settings.stream(), since);
      if (first.isEmpty()) {
        return;
      }
      OutboxPageReader pages =
          new OutboxPageReader(this, session, new Position(end.era(), first.get(0).number(0), 0));
      boolean more = true;
      while (more) {
        List<Event> page = pages.next().events();
        List<Event> wanted =
            page.stream()
                .takeWhile(e -> e.position().isBefore(end) && e.commit().time().isBefore(until))
                .toList();
        events.accept(wanted);
        more = wanted.size() == page.size() && pages.isBehind();
      }
    }
  }

  @Override
  public List<Removal> footprint(@Nullable Bookmark saved) {
    try (Session session = connect()) {
      if (!OutboxSchema.exists(session)) {
        return List.of();
      }
      String what =
          "the slot and the place in stream %d of %s and, once no source is left, the schema pgstream with all subscriptions, triggers, events and whatever depends on them"
              .formatted(settings.stream(), id);
      return List.of(new Removal(what, this::remove));
    }
  }

  @Override
  public String exclusiveInput() {
    return "stream %d of the database %s"
        .formatted(settings.stream(), settings.connection().endpoint().database());
  }

  void remove() {
    try (Session session = connect()) {
      ReplicationSlot.find(session::script, slot()).ifPresent(slot -> slot.drop(session::script));
      if (OutboxSchema.exists(session)) {
        registration(session).leave();
        OutboxSchema.dropIfUnread(session);
      }
    }
  }

  /** Slots belong to the whole cluster, so the name depends on the database. */
  @Override
  public String slot() {
    String database = settings.connection().endpoint().database();
    return "pgreflex_outbox_" + Long.toHexString(Hash.of(database + "\0" + id));
  }

  ReaderRegistration registration(Session session) {
    return new ReaderRegistration(session, settings.stream(), id);
  }

  private Session connect() {
    return Session.open(settings.connection(), id).orClose(OutboxSource::configure);
  }

  private static Session configure(Session session) {
    // The first sweep of several days of events is a single statement.
    session.patience(Duration.ofHours(1));
    // A read must fail rather than skip events that row security hides.
    session.set(
        "search_path = pg_catalog, pg_temp",
        "statement_timeout = 0",
        "jit = off",
        "row_security = off");
    return session;
  }
}
