package io.pgreflex.source.outbox;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Polls the table of events, so that writers need not send notifications. */
final class TableSequencer implements Sequencer {
  private static final Logger LOG = Logger.getLogger(TableSequencer.class);
  private static final long EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Session session;
  private final long stream;
  private long sweptAt = System.nanoTime() - EVERY_NANOS;

  TableSequencer(OutboxSource outbox, Session session) {
    this.session = session;
    this.stream = outbox.settings().stream();
    try {
      ReplicationSlot.find(session::script, outbox.slot())
          .ifPresent(slot -> slot.drop(session::script));
    } catch (Fault e) {
      LOG.warnf(
          "The slot %s is no longer read and will fill the disk unless it is dropped: %s",
          outbox.slot(), e.problem());
    }
  }

  static void sweep(Session session, long stream) {
    session.query("SELECT pgstream.sweep($1)", stream);
  }

  @Override
  public void advance() {
    Backoff.sleep(Duration.ofNanos(Math.max(0, sweptAt + EVERY_NANOS - System.nanoTime())));
    sweptAt = System.nanoTime();
    sweep(session, stream);
  }

  @Override
  public void close() {}
}
