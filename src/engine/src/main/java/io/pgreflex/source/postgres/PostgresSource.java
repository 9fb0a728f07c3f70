package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Connects to a server that is fit to be read, and whose slot is free. */
record PostgresSource(PostgresSourceSettings settings, String id) implements Source {

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    ControlConnection control = ControlConnection.open(settings.connection());
    ReplicationConnection sender = null;
    try {
      SourceRequirements.enforce(SourceRequirements.ofServer(control));
      ResolvedScope tracking = ResolvedScope.of(control, settings, id);
      ReplicationSlot.find(control, tracking.names().slot())
          .ifPresent(slot -> requireFree(slot, control));
      WalSenders senders = new WalSenders(settings.connection(), control, id);
      Bookmark verified = saved == null ? null : new StreamRecheck(tracking, senders).verify(saved);
      sender = senders.open();
      CaptureStarter starter = new CaptureStarter(tracking, senders, sender);
      StartPoint start =
          verified == null ? first(starter, acceptGap) : starter.resume(verified, acceptGap);
      return new PostgresCapture(tracking, senders, sender, start);
    } catch (RuntimeException e) {
      control.close();
      if (sender != null) {
        sender.close();
      }
      throw e;
    }
  }

  @Override
  public SourceTables describe() {
    return new SourceInspection(settings, id).describe();
  }

  @Override
  public void protectWrites() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      new OwnPublications(ResolvedScope.of(control, settings, id)).protectWrites();
    }
  }

  /** The publications must be older than the slot, so a refused slot leaves them to be undone. */
  private static StartPoint first(CaptureStarter starter, boolean acceptGap) {
    ResolvedScope tracking = starter.resolved();
    OwnPublications publications = new OwnPublications(tracking);
    boolean existed = publications.exist();
    if (ReplicationSlot.find(tracking.control(), tracking.names().slot()).isEmpty()
        && !starter.senders().hasFreeSlot()) {
      throw starter.senders().noFreeSlot();
    }
    try {
      return starter.first(acceptGap);
    } catch (Fault refusal) {
      if (refusal.kind() != Fault.Kind.OUTAGE && !existed && publications.exist()) {
        publications.drop();
      }
      throw refusal;
    }
  }

  /** Why a slot can never serve this source. */
  static Optional<Fault> misfit(ReplicationSlot slot, ControlConnection control) {
    return slot.plugin().equals("pgoutput") && slot.database().equals(control.endpoint().database())
        ? Optional.empty()
        : Optional.of(
            new Fault(
                Fault.Kind.SETUP,
                "The slot %s is not a pgoutput slot of the database %s."
                    .formatted(slot.name(), control.endpoint().database()),
                "Choose another slotName."));
  }

  private static void requireFree(ReplicationSlot slot, ControlConnection control) {
    SourceRequirements.enforce(misfit(slot, control).stream().toList());
    if (slot.isActive()) {
      throw Fault.outage(
          "The slot %s is in use by process %d.".formatted(slot.name(), slot.activePid()));
    }
  }
}
