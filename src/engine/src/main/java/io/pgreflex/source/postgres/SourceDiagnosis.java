package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tries all that a start would need, but changes nothing, and goes on past the first fault. */
final class SourceDiagnosis {
  private final List<Finding> findings;
  private final ControlConnection control;
  private final WalSenders senders;

  private SourceDiagnosis(List<Finding> findings, ControlConnection control, WalSenders senders) {
    this.findings = findings;
    this.control = control;
    this.senders = senders;
  }

  static List<Finding> of(PostgresSourceSettings settings, String id, @Nullable Bookmark saved) {
    ConnectionSettings connection = settings.connection();
    Optional<Fault> pooler = WalSenders.poolerByName(connection.endpoint());
    if (pooler.isPresent()) {
      return List.of(Finding.error(pooler.get()));
    }
    List<Finding> findings = new ArrayList<>();
    try (ControlConnection control = ControlConnection.open(connection)) {
      new SourceDiagnosis(findings, control, new WalSenders(connection, control, id))
          .run(settings, id, saved);
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
    findings.sort(Comparator.comparing(finding -> !finding.fatal()));
    return findings;
  }

  private void run(PostgresSourceSettings settings, String id, @Nullable Bookmark saved) {
    errors(SourceRequirements.ofServer(control));
    ResolvedScope tracking = ResolvedScope.of(control, settings, id);
    List<TrackedTable> tables = tracking.tables();
    Optional<ReplicationSlot> slot = ReplicationSlot.find(control, tracking.names().slot());
    slot.flatMap(found -> PostgresSource.misfit(found, control)).ifPresent(this::error);
    tryToReplicate(tracking, tables, slot.filter(ReplicationSlot::isActive).isPresent(), saved);
    if (!senders.hasFreeSlot()) {
      // With a slot of its own it still needs a second one for each resync.
      Fault full = senders.noFreeSlot();
      findings.add(slot.isPresent() ? Finding.warning(full) : Finding.error(full));
    }
    List<Fault> ofScope = new SourceRequirements(tracking).ofScope(tables);
    errors(ofScope);
    SourcePrivileges privileges = new SourcePrivileges(tracking);
    if (!tracking.borrowed() && ofScope.isEmpty()) {
      tryToPublish(tracking, tables);
    }
    privileges.toRead(tables).forEach(fault -> findings.add(Finding.warning(fault)));
    for (Finding risk : new SourceRisks(tracking).all(tables)) {
      if (findings.stream().noneMatch(known -> known.problem().equals(risk.problem()))) {
        findings.add(risk);
      }
    }
  }

  private void tryToPublish(ResolvedScope tracking, List<TrackedTable> tables) {
    try {
      new SourceRisks(tracking)
          .ofWrites(new OwnPublications(tracking).rehearse())
          .ifPresent(findings::add);
    } catch (Fault refusal) {
      List<Fault> grants =
          refusal.code() == FailureCode.NO_PRIVILEGE
              ? new SourcePrivileges(tracking).toPublish(tables)
              : List.of();
      errors(grants.isEmpty() ? List.of(OwnPublications.explain(refusal, List::of)) : grants);
    }
  }

  private void tryToReplicate(
      ResolvedScope tracking,
      List<TrackedTable> tables,
      boolean running,
      @Nullable Bookmark saved) {
    try {
      // A running host moves the slot on from the bookmark, and looks for gaps itself.
      Bookmark idle =
          saved == null || running ? null : new StreamRecheck(tracking, senders).verify(saved);
      try (ReplicationConnection sender = senders.open()) {
        if (idle != null) {
          ServerFingerprint fingerprint = ServerFingerprint.parse(idle.memo());
          new ContinuityCheck(tracking, fingerprint)
              .ofStream(sender, idle)
              .or(() -> TableDrift.firstGap(TableDrift.between(fingerprint, tracking, tables)))
              .ifPresent(cause -> error(ContinuityCheck.gap(tracking.names().source(), cause)));
        }
      }
    } catch (Fault refusal) {
      findings.add(running ? Finding.warning(refusal) : Finding.error(refusal));
    }
  }

  private void errors(List<Fault> faults) {
    faults.forEach(this::error);
  }

  private void error(Fault fault) {
    findings.add(Finding.error(fault));
  }
}
