package io.pgreflex.source.postgres.check;

import io.pgreflex.api.Operation;
import io.pgreflex.fault.Finding;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.StandbySlots;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.function.Consumer;

/** Finds conditions that do not stop a source, but may harm the database or surprise its user. */
public record SourceRisks(ResolvedScope resolved, Consumer<Finding> report) {
  private static final long IDLE_SLOT_BYTES = 256L << 20;
  private static final String WRITES_FAIL =
      "If a published table loses its key, or gets a replica identity that its column list or row filter does not allow, its updates and deletes fail ";

  private static final String SERVER =
      """
      SELECT current_setting('max_slot_wal_keep_size') = '-1',
         coalesce((SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()), false),
        coalesce(inet_client_addr() <<= ANY ('{127.0.0.0/8, ::1}'::inet[]), true)""";

  public void check(List<TrackedTable> tables) {
    checkServer();
    for (ReplicationSlot slot : ReplicationSlot.all(resolved.control())) {
      if (!slot.isActive() && slot.retainedBytes() > IDLE_SLOT_BYTES) {
        warn(
            "Nobody reads the slot %s, which keeps %d MB of WAL."
                .formatted(slot.name(), slot.retainedBytes() >> 20),
            "Start its consumer, or run `pgreflex slot drop " + slot.name() + "`.");
      }
    }
    tables.forEach(table -> table.incompleteness().map(Finding::warning).ifPresent(report));
    Publication theirs = Publication.all(resolved.control()).get(resolved.names().publication());
    if (resolved.borrowed() && theirs != null) {
      checkBorrowed(theirs, tables);
    }
  }

  /** Reports the remaining risk that a change of identity fails the application's writes. */
  public void checkWrites(WriteProtection protection) {
    if (protection == WriteProtection.EVENT_TRIGGER || !resolved.scope().needsIdentity()) {
      return;
    }
    String trigger =
        "a role that may create event triggers: a superuser, or a hosted server's administrator.";
    String create = "Run `pgreflex publication create` once, with a dsn that names ";
    if (protection == WriteProtection.RUNNING_HOST) {
      warn(
          WRITES_FAIL + "until a running host notices, within a few seconds, or a host starts.",
          create + trigger);
    } else {
      warn(
          WRITES_FAIL + "until the owner of the publications takes it out of them.",
          create + "their owner or, better, " + trigger);
    }
  }

  private void checkBorrowed(Publication theirs, List<TrackedTable> tables) {
    String name = theirs.name();
    for (Operation operation : resolved.scope().operations()) {
      if (!theirs.publishes(operation)) {
        warn(
            "The publication " + name + " does not publish " + operation + ".",
            "Add it to the publication's publish option, or leave it out of operations.");
      }
    }
    boolean needsIdentity =
        theirs.publishes(Operation.UPDATE) || theirs.publishes(Operation.DELETE);
    if (needsIdentity) {
      warn(
          WRITES_FAIL + "until it is taken out of %s, which is not ours to alter.".formatted(name),
          "Keep that in mind in migrations, or remove publicationName and let pgreflex publish.");
    }
    for (TrackedTable table : tables) {
      if (needsIdentity && table.lacksIdentity()) {
        String problem = "The publication %s makes updates or deletes of %s fail.";
        warn(problem.formatted(name, table.flawed()), table.explainFlaw().remedy());
      }
    }
  }

  private void checkServer() {
    Endpoint endpoint = resolved.control().endpoint();
    ResultRow server = resolved.control().row(SERVER);
    if (server.isTrue(0)) {
      warn(
          "WAL retention is unlimited, so a host that stays down can fill the server's disk.",
          "Choose a size that the disk can spare, and run: ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'; SELECT pg_reload_conf();");
    }
    StandbySlots standbys = new StandbySlots(resolved.control());
    standbys.obstacle(resolved.names().slot()).map(Finding::error).ifPresent(report);
    List<String> unnamed = standbys.unnamed();
    if (!unnamed.isEmpty()) {
      warn(
          "synchronized_standby_slots is not set, so reactions can be given changes that a standby lacks. Promoting it is then a gap.",
          "Name the slots of the standbys that may be promoted. For all, run: ALTER SYSTEM SET synchronized_standby_slots = %s; SELECT pg_reload_conf();"
              .formatted(Sql.literal(String.join(", ", unnamed))));
    }
    String verify = "Set sslMode: verify-full, with sslRootCert for a private authority.";
    if (server.isTrue(1) && !endpoint.verifiesServer()) {
      warn("The certificate of " + endpoint + " is not verified.", verify);
    } else if (!server.isTrue(1) && !server.isTrue(2)) {
      warn(
          "The connection to " + endpoint + " is not encrypted.",
          "Set ssl = on in the server. " + verify);
    }
  }

  private void warn(String problem, String remedy) {
    report.accept(new Finding(false, problem, remedy));
  }
}
