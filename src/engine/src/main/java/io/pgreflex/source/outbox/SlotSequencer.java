package io.pgreflex.source.outbox;

import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.RestartRequest;
import io.pgreflex.pipeline.SaveThrottle;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.SlotConfirmer;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Takes the order of commits from a slot, which is confirmed as soon as that order is saved. */
final class SlotSequencer implements Sequencer {
  private static final Logger LOG = Logger.getLogger(SlotSequencer.class);
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long CHECK_EVERY_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final long BEHIND_MICROS = 25_000;
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final int MAX_TRANSACTIONS = 5000;

  private final ReaderRegistration registration;
  private final ReplicationConnection sender;
  private final ReplicationStream stream;
  private final SlotConfirmer confirmer;
  private final String publication;
  private final ArrivedTransactions arrivals;
  private final SaveThrottle throttle = new SaveThrottle(HostClock.SYSTEM);
  private long saved;
  private long checkedAt = System.nanoTime();

  private SlotSequencer(OutboxSource outbox, Session session, ReplicationConnection sender) {
    this.registration = outbox.registration(session);
    this.sender = sender;
    this.publication = OutboxSchema.publish(session);
    this.saved = resume(outbox.slot());
    this.arrivals = new ArrivedTransactions(registration.stream(), saved);
    this.stream = sender.start(outbox.slot(), saved, List.of(OutboxSchema.PUBLICATION));
    this.confirmer = new SlotConfirmer(stream, session::script);
  }

  /** Refuses what {@link #open} would, before anything is installed. */
  static void requirePossible(OutboxSource outbox, Session session) {
    connect(outbox, session).close();
    if (!OutboxSchema.exists(session)) {
      String create = "CREATE PUBLICATION \"pgstream rehearsal\"";
      String rehearsal = "SAVEPOINT rehearsal; " + create + "; ROLLBACK TO rehearsal";
      session.transaction(() -> session.script(rehearsal));
    }
  }

  static SlotSequencer open(OutboxSource outbox, Session session) {
    ReplicationConnection sender = connect(outbox, session);
    try {
      return new SlotSequencer(outbox, session, sender);
    } catch (RuntimeException e) {
      sender.close();
      throw e;
    }
  }

  private static ReplicationConnection connect(OutboxSource outbox, Session session) {
    String level = session.script("SHOW wal_level").get(0).text(0);
    if (!level.equals("logical")) {
      throw new Fault(
          FailureCode.BAD_SETUP,
          "The server's wal_level is " + level + ".",
          "Set it to logical and restart PostgreSQL, or leave out delivery.",
          "55000");
    }
    return ReplicationConnection.open(outbox.settings().connection(), outbox.id());
  }

  @Override
  public void advance() {
    long deadline = System.nanoTime() + IDLE_NANOS;
    while (arrivals.size() < MAX_TRANSACTIONS && stream.poll(pollTimeout(deadline), arrivals)) {
      if (System.nanoTime() - deadline > 0) {
        break;
      }
    }
    if (System.nanoTime() - checkedAt > CHECK_EVERY_NANOS) {
      checkedAt = System.nanoTime();
      confirmer.retry();
      if (!OutboxSchema.signature(registration.session()).equals(publication)) {
        throw new RestartRequest("the publication " + OutboxSchema.PUBLICATION + " was changed");
      }
    }
    long read = arrivals.lsn();
    if (arrivals.size() > 0 || throttle.shouldSave(at(saved), at(read), false)) {
      StatementBatch batch = registration.session().batch();
      arrivals.drainInto(batch);
      registration.saveSlotRead(batch, publication, read).run();
      saved = read;
      confirmer.confirm(read);
    }
  }

  @Override
  public void close() {
    sender.close();
  }

  private long pollTimeout(long deadline) {
    if (arrivals.size() == 0) {
      return Math.max(0, deadline - System.nanoTime());
    }
    return stream.sentAt() - arrivals.micros() > BEHIND_MICROS ? LINGER_NANOS : 0;
  }

  /** Returns where the stream continues. Every earlier transaction is then in pgstream.commits. */
  private long resume(String name) {
    Session session = registration.session();
    String source = registration.source();
    ReplicationSlot slot = ReplicationSlot.find(session::script, name).orElse(null);
    long read = registration.slotRead(publication);
    if (slot != null && slot.invalidated() == null && read > 0 && slot.confirmed() <= read) {
      return read;
    }
    if (slot != null || read > 0) {
      LOG.warnf(
          "Source %s cannot go on from its slot %s. It makes a new one, and takes what lies between from the table.",
          source, name);
    }
    if (slot != null) {
      slot.drop(session::script);
    }
    String waiting = "Source %s makes its slot once open transactions end.";
    long start = sender.createSlot(name, false, () -> LOG.infof(waiting, source));

    TableSequencer.sweep(session, registration.stream());
    registration.saveSlotRead(session.batch(), publication, start).run();
    return start;
  }

  private static Position at(long lsn) {
    return new Position(0, lsn, 0);
  }
}
