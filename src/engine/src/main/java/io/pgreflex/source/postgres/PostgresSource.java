package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.stream.CaptureStarter;
import io.pgreflex.source.postgres.stream.PostgresCapture;
import io.pgreflex.source.postgres.stream.StartPoint;
import io.pgreflex.source.postgres.stream.WalSenders;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Opens a capture, after checking that the server is suitable and the slot is free. */
record PostgresSource(PostgresSourceSettings settings, String id) implements Source {

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    ControlConnection control = ControlConnection.open(settings.connection());
    ReplicationConnection sender = null;
    try {
      SourceRequirements.enforce(SourceRequirements.ofServer(control));
      ResolvedScope resolved = ScopeResolver.resolve(control, settings, id);
      ReplicationSlot.find(control, resolved.names().slot())
          .ifPresent(slot -> requireFree(slot, control));
      WalSenders senders = new WalSenders(settings.connection(), control, id);
      Bookmark verified =
          saved == null ? null : new StreamRecheck(resolved, senders::open).verify(saved);
      sender = senders.open();
      CaptureStarter starter = new CaptureStarter(resolved, senders, sender);
      StartPoint start =
          verified == null ? starter.first(acceptGap) : starter.resume(verified, acceptGap);
      return new PostgresCapture(resolved, senders, sender, start);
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
      new OwnPublications(ScopeResolver.resolve(control, settings, id)).protectWrites();
    }
  }

  @Override
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return SourceDiagnosis.of(settings, id, saved);
  }

  @Override
  public List<Removal> footprint(@Nullable Bookmark saved) {
    try (var maintenance = new ReplicationMaintenance(settings, id)) {
      return maintenance.footprint(saved);
    }
  }

  @Override
  public String slot() {
    return ScopeResolver.names(settings, id).slot();
  }

  @Override
  public OptionalLong retainedBytes() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      return ReplicationSlot.find(control, slot()).stream()
          .mapToLong(ReplicationSlot::retainedBytes)
          .findFirst();
    }
  }

  @Override
  public String exclusiveInput() {
    return "the slot " + slot();
  }

  private static void requireFree(ReplicationSlot slot, ControlConnection control) {
    SourceRequirements.enforce(SourceRequirements.ofSlot(slot, control));
    if (slot.isActive()) {
      throw Fault.outage(
          "The slot %s is in use by process %d.".formatted(slot.name(), slot.activePid()));
    }
  }
}
