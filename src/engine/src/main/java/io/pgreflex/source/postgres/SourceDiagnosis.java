package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.check.SourceRisks;
import io.pgreflex.source.postgres.continuity.ContinuityCheck;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import io.pgreflex.source.postgres.stream.WalSenders;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rehearses a start for {@code doctor}: changes nothing, and continues after a fault. */
record SourceDiagnosis(List<Finding> findings, ControlConnection control, WalSenders senders) {
  static List<Finding> of(PostgresSource source, @Nullable Bookmark saved) {
    ConnectionSettings connection = source.settings().connection();
    Optional<Fault> pooler = WalSenders.poolerByName(connection.endpoint());
    if (pooler.isPresent()) {
      return List.of(Finding.error(pooler.get()));
    }
    List<Finding> findings = new ArrayList<>();
    try (ControlConnection control = ControlConnection.open(connection)) {
      var senders = new WalSenders(connection, control, source.id());
      new SourceDiagnosis(findings, control, senders).run(source, saved);
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
    findings.sort(Comparator.comparing(finding -> !finding.fatal()));
    return findings;
  }

  private void run(PostgresSource source, @Nullable Bookmark saved) {
    errors(SourceRequirements.ofServer(control));
    ResolvedScope resolved = source.resolve(control);
    List<TrackedTable> tables = resolved.tables();
    Optional<ReplicationSlot> slot = resolved.slot();
    slot.ifPresent(found -> errors(SourceRequirements.ofSlot(found, control)));
    tryToReplicate(resolved, slot.filter(ReplicationSlot::isActive).isPresent(), saved);
    if (slot.isEmpty() && !senders.hasFreeSlot()) {
      findings.add(Finding.error(senders.noFreeSlot()));
    }
    List<Fault> ofScope = new SourceRequirements(resolved).ofScope(tables, Set.of());
    errors(ofScope);

    if (!resolved.borrowed() && ofScope.isEmpty()) {
      tryToPublish(resolved, tables);
    }
    for (Fault unreadable : new SourcePrivileges(resolved).unreadable(tables).values()) {
      findings.add(Finding.warning(unreadable));
    }
    new SourceRisks(resolved, this::addUnlessKnown).check(tables);
  }

  private void addUnlessKnown(Finding risk) {
    if (findings.stream().noneMatch(known -> known.problem().equals(risk.problem()))) {
      findings.add(risk);
    }
  }

  private void tryToPublish(ResolvedScope resolved, List<TrackedTable> tables) {
    try {
      new SourceRisks(resolved, findings::add)
          .checkWrites(new OwnPublications(resolved).rehearse());
    } catch (Fault refusal) {
      boolean denied = refusal.code() == FailureCode.NO_PRIVILEGE;
      List<Fault> grants = denied ? new SourcePrivileges(resolved).toPublish(tables) : List.of();
      errors(grants.isEmpty() ? List.of(OwnPublications.explain(refusal, List::of)) : grants);
    }
  }

  private void tryToReplicate(ResolvedScope resolved, boolean running, @Nullable Bookmark saved) {
    try {
      // A running host moves the slot on from the bookmark, and looks for gaps itself.
      var recheck = new StreamRecheck(resolved, senders::open);
      Bookmark idle = saved == null || running ? null : recheck.verify(saved);
      try (ReplicationConnection sender = senders.open()) {
        if (idle != null) {
          ServerFingerprint fingerprint = ServerFingerprint.parse(idle.fingerprint());
          new ContinuityCheck(resolved, fingerprint)
              .ofStream(sender, idle)
              .ifPresent(cause -> errors(List.of(ContinuityCheck.gap(resolved, cause))));
        }
      }
    } catch (Fault refusal) {
      findings.add(running ? Finding.warning(refusal) : Finding.error(refusal));
    }
  }

  private void errors(List<Fault> faults) {
    faults.forEach(fault -> findings.add(Finding.error(fault)));
  }
}
