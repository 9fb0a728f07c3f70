package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tries all that a start would need, but changes nothing, and goes on past the first fault. */
final class Diagnosis {
  private final List<Finding> findings;
  private final Control control;
  private final Senders senders;

  private Diagnosis(List<Finding> findings, Control control, Senders senders) {
    this.findings = findings;
    this.control = control;
    this.senders = senders;
  }

  static List<Finding> of(PostgresSourceSettings settings, String id, @Nullable Bookmark saved) {
    ConnectionSettings connection = settings.connection();
    Optional<Fault> pooler = Senders.poolerByName(connection.endpoint());
    if (pooler.isPresent()) {
      return List.of(Finding.error(pooler.get()));
    }
    List<Finding> findings = new ArrayList<>();
    try (Control control = Control.open(connection)) {
      new Diagnosis(findings, control, new Senders(connection, control, id))
          .run(settings, id, saved);
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
    findings.sort(Comparator.comparing(finding -> !finding.fatal()));
    return findings;
  }

  private void run(PostgresSourceSettings settings, String id, @Nullable Bookmark saved) {
    errors(Requirements.ofServer(control));
    Tracking tracking = Tracking.of(control, settings, id);
    List<Tracked> tables = tracking.tables();
    Optional<Slot> slot = Slot.find(control, tracking.names().slot());
    slot.flatMap(found -> PostgresSource.misfit(found, control)).ifPresent(this::error);
    tryToReplicate(tracking, tables, slot.filter(Slot::isActive).isPresent(), saved);
    if (!senders.hasFreeSlot()) {
      // With a slot of its own it still needs a second one for each resync.
      Fault full = senders.noFreeSlot();
      findings.add(slot.isPresent() ? Finding.warning(full) : Finding.error(full));
    }
    List<Fault> ofScope = new Requirements(tracking).ofScope(tables);
    errors(ofScope);
    Privileges privileges = new Privileges(tracking);
    if (!tracking.borrowed() && ofScope.isEmpty()) {
      tryToPublish(tracking, tables);
    }
    privileges.toRead(tables).forEach(fault -> findings.add(Finding.warning(fault)));
    for (Finding risk : new Risks(tracking).all(tables)) {
      if (findings.stream().noneMatch(known -> known.problem().equals(risk.problem()))) {
        findings.add(risk);
      }
    }
  }

  private void tryToPublish(Tracking tracking, List<Tracked> tables) {
    try {
      new Risks(tracking).ofWrites(new Publications(tracking).rehearse()).ifPresent(findings::add);
    } catch (Fault refusal) {
      List<Fault> grants =
          refusal.code() == FailureCode.NO_PRIVILEGE
              ? new Privileges(tracking).toPublish(tables)
              : List.of();
      errors(grants.isEmpty() ? List.of(Publications.explain(refusal, List::of)) : grants);
    }
  }

  private void tryToReplicate(
      Tracking tracking, List<Tracked> tables, boolean running, @Nullable Bookmark saved) {
    try {
      // A running host moves the slot on from the bookmark, and looks for gaps itself.
      Bookmark idle =
          saved == null || running ? null : new StreamRecheck(tracking, senders).verify(saved);
      try (Replication sender = senders.open()) {
        if (idle != null) {
          Memo memo = Memo.parse(idle.memo());
          new Continuity(tracking, memo)
              .ofStream(sender, idle)
              .or(() -> Drift.firstGap(Drift.between(memo, tracking, tables)))
              .ifPresent(cause -> error(Continuity.gap(tracking.names().source(), cause)));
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
