package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Makes a server ready to be read, and makes sure that nothing was missed since the last time. */
record PostgresSource(PostgresSourceSettings settings, String id) implements Source {
  private static final Logger LOG = Logger.getLogger(PostgresSource.class);

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    Control control = Control.open(settings.connection());
    Replication sender = null;
    try {
      Requirements.enforce(Requirements.ofServer(control));
      Tracking tracking = Tracking.of(control, settings, id);
      Slot.find(control, tracking.names().slot()).ifPresent(slot -> requireFree(slot, control));
      Senders senders = new Senders(settings.connection(), control, id);
      sender = senders.open();
      return new PostgresCapture(
          tracking, senders, sender, start(tracking, senders, sender, saved, acceptGap));
    } catch (RuntimeException e) {
      control.close();
      if (sender != null) {
        sender.close();
      }
      throw e;
    }
  }

  /** Why a slot can never serve this source. */
  static Optional<Fault> misfit(Slot slot, Control control) {
    return slot.plugin().equals("pgoutput") && slot.database().equals(control.endpoint().database())
        ? Optional.empty()
        : Optional.of(
            new Fault(
                Fault.Kind.SETUP,
                "The slot %s is not a pgoutput slot of the database %s."
                    .formatted(slot.name(), control.endpoint().database()),
                "Choose another slotName."));
  }

  private static void requireFree(Slot slot, Control control) {
    Requirements.enforce(misfit(slot, control).stream().toList());
    if (slot.isActive()) {
      throw Fault.outage(
          "The slot %s is in use by process %d.".formatted(slot.name(), slot.activePid()));
    }
  }

  private PostgresCapture.Start start(
      Tracking tracking,
      Senders senders,
      Replication sender,
      @Nullable Bookmark saved,
      boolean acceptGap) {
    if (saved == null) {
      // An older slot cannot be decoded with a publication that did not exist yet.
      boolean published = Memo.signatures(tracking).size() == tracking.publications().size();
      publish(tracking, false);
      Slot slot = Slot.find(tracking.control(), tracking.names().slot()).orElse(null);
      if (slot == null || !published || slot.invalidated() != null) {
        return afresh(tracking, senders, sender, 0);
      }
      return new PostgresCapture.Start(
          new Position(era(0), slot.confirmed(), 0), false, false, table -> true);
    }
    Memo memo = Memo.parse(saved.memo());
    long lsn = saved.position().lsn();
    Continuity continuity = new Continuity(tracking, memo);
    Optional<String> broken =
        continuity
            .ofServer(sender, lsn)
            .or(() -> continuity.ofSlot(() -> lsn))
            .or(continuity::ofPublications);
    List<Drift> drifts = Drift.between(memo, tracking, tracking.tables());
    Optional<String> gap =
        broken.or(() -> drifts.stream().filter(Drift::gap).map(Drift::cause).findFirst());
    if (gap.isPresent() && !acceptGap) {
      Publications.protectWrites(tracking);
      throw Continuity.gap(id, gap.get());
    }
    publish(tracking, gap.isPresent());
    if (broken.isPresent()) {
      LOG.warnf("The source %s starts afresh, as asked. %s", id, broken.get());
      return afresh(tracking, senders, sender, saved.position().era());
    }
    Set<TableName> unbroken = new HashSet<>();
    memo.tables().forEach(table -> unbroken.add(table.name()));
    for (Drift drift : drifts) {
      LOG.warnf("Source %s: %s", id, drift.cause());
      unbroken.remove(drift.table());
    }
    return new PostgresCapture.Start(
        saved.position(), memo.madeSlot(), false, table -> !unbroken.contains(table));
  }

  /**
   * Refuses a scope that cannot work before any DDL, and then brings the publications up to date.
   */
  private static void publish(Tracking tracking, boolean repair) {
    List<Tracked> tables = tracking.tables();
    Requirements.enforce(new Requirements(tracking).ofScope(tables));
    if (tracking.borrowed()) {
      return;
    }
    Publications publications = new Publications(tracking);
    try {
      if (repair || !publications.areCurrent()) {
        publications.install();
      } else {
        publications.reconcile();
      }
    } catch (Fault refusal) {
      throw Privileges.explain(refusal, () -> new Privileges(tracking).toPublish(tables))
          .in("Cannot publish the tables");
    }
  }

  private PostgresCapture.Start afresh(
      Tracking tracking, Senders senders, Replication sender, long lastEra) {
    String name = tracking.names().slot();
    Slot.find(tracking.control(), name)
        .ifPresent(
            old -> {
              LOG.warnf(
                  "The source %s replaces the slot %s, whose changes it cannot read.", id, name);
              old.drop(tracking.control());
            });
    long lsn = senders.createSlot(sender, name, false);
    return new PostgresCapture.Start(new Position(era(lastEra), lsn, 0), true, true, table -> true);
  }

  private static long era(long last) {
    return Math.max(Instant.now().getEpochSecond(), last + 1);
  }
}
