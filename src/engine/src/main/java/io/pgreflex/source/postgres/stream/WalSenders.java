package io.pgreflex.source.postgres.stream;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.dsn.Endpoint;
import java.util.Optional;

/** Opens a source's replication connections and makes slots, with a remedy for each refusal. */
public record WalSenders(ConnectionSettings connection, ControlConnection control, String source) {

  private static final int FAILOVER_SLOTS_SINCE = 17;
  private static final String BYPASS_POOLER =
      "Give this source PostgreSQL's own host and port. PgBouncer's ignore_startup_parameters does not help.";

  public ReplicationConnection open() {
    try {
      return ReplicationConnection.open(connection, source);
    } catch (Fault refusal) {
      throw explain(refusal);
    }
  }

  /** See {@link ReplicationConnection#createSlot}. */
  public long createSlot(ReplicationConnection sender, String name, Runnable waiting) {

    try {
      return sender.createSlot(name, control.version() >= FAILOVER_SLOTS_SINCE, waiting);
    } catch (Fault refusal) {
      throw refusal.sqlState().equals("53400") ? noFreeSlot() : refusal;
    }
  }

  public boolean hasFreeSlot() {
    return ReplicationSlot.all(control).size()
        < control.row("SHOW max_replication_slots").number(0);
  }

  public Fault noFreeSlot() {
    return Fault.setup(
        "Every replication slot of " + control.endpoint() + " is taken.",
        "Drop an unused one (`pgreflex slot list`, `pgreflex slot drop NAME`), or "
            + raise("max_replication_slots"));
  }

  /** Recognises a pooler by its host name, as with Neon. */
  public static Optional<Fault> poolerByName(Endpoint endpoint) {
    String host = endpoint.host();
    String direct = "Remove -pooler from the host: " + host.replace("-pooler.", ".") + ".";
    return host.contains("-pooler.") ? Optional.of(pooler(endpoint, direct)) : Optional.empty();
  }

  private Fault explain(Fault refusal) {
    Endpoint endpoint = control.endpoint();
    if (refusal.problem().contains("max_wal_senders")) {
      return Fault.setup(
          "Every WAL sender of " + endpoint + " is in use.",
          "Stop an unused consumer (see pg_stat_replication), or " + raise("max_wal_senders"));
    }
    return switch (refusal.sqlState()) {
      case "42501" ->
          Fault.setup(
              "The role " + endpoint.user() + " may not replicate.",
              "Run: " + grantOfReplication().formatted(Sql.identifier(endpoint.user())));
      // A pooler either refuses the parameter, or ignores it and so makes an ordinary connection.
      case "08P01", "42601" -> poolerByName(endpoint).orElse(pooler(endpoint, BYPASS_POOLER));
      default -> refusal;
    };
  }

  /** Amazon RDS lets nobody set the attribute REPLICATION, and has a role instead. */
  private String grantOfReplication() {
    return control.query("SELECT FROM pg_roles WHERE rolname = 'rds_replication'").isEmpty()
        ? "ALTER ROLE %s REPLICATION;"
        : "GRANT rds_replication TO %s;";
  }

  private static Fault pooler(Endpoint endpoint, String remedy) {
    String problem = endpoint + " is a connection pooler, which does not pass replication on.";
    return Fault.setup(problem, remedy);
  }

  private String raise(String setting) {
    long limit = control.row("SHOW " + setting).number(0);
    return "run: ALTER SYSTEM SET %s = %d; and restart PostgreSQL.".formatted(setting, limit + 10);
  }
}
