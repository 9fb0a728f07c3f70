package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Connects to a server that is fit to be read, and whose slot is free. */
record PostgresSource(PostgresSourceSettings settings, String id) implements Source {

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    Control control = Control.open(settings.connection());
    Replication sender = null;
    try {
      Requirements.enforce(Requirements.ofServer(control));
      Tracking tracking = Tracking.of(control, settings, id);
      Slot.find(control, tracking.names().slot()).ifPresent(slot -> requireFree(slot, control));
      Senders senders = new Senders(settings.connection(), control, id);
      Bookmark verified = saved == null ? null : new StreamRecheck(tracking, senders).verify(saved);
      sender = senders.open();
      Starter starter = new Starter(tracking, senders, sender);
      Start start =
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
    return new Inspection(settings, id).describe();
  }

  @Override
  public void protectWrites() {
    try (Control control = Control.open(settings.connection())) {
      new Publications(Tracking.of(control, settings, id)).protectWrites();
    }
  }

  /** The publications must be older than the slot, so a refused slot leaves them to be undone. */
  private static Start first(Starter starter, boolean acceptGap) {
    Tracking tracking = starter.tracking();
    Publications publications = new Publications(tracking);
    boolean existed = publications.exist();
    if (Slot.find(tracking.control(), tracking.names().slot()).isEmpty()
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
}
