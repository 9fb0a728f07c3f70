package io.pgreflex.store;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Sql;
import java.util.UUID;

/**
 * The saved state of one source, on one connection that any thread may use.
 *
 * <p>A host writes only while that connection holds the {@link Lease}. So a host that has lost the
 * lease, say by freezing, can no longer change anything. {@link BacklogConnection} has a fence of
 * its own.
 */
public final class StateStore implements AutoCloseable {
  private final StoreConnection connection;
  private final ConnectionSettings settings;
  private final String source;

  private StateStore(StoreConnection connection, ConnectionSettings settings, String source) {
    this.settings = settings;
    this.connection = connection;
    this.source = source;
  }

  /** Connects, and creates or migrates the schema. */
  public static StateStore open(ConnectionSettings settings, String source) {
    StoreConnection connection = StoreConnection.open(settings, "state");
    try {
      Migrations.apply(connection, settings);
      return new StateStore(connection, settings, source);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Removes all that is saved of a source, and the tables too once they hold nothing. */
  public static void erase(ConnectionSettings settings, String source) {
    try (StateStore store = new StoreAddress(settings, source).find().orElse(null)) {
      if (store != null) {
        store.erase();
      }
    }
  }

  public Lease lease() {
    return new Lease(connection, source);
  }

  /** The lease of another source, to look at. */
  public Lease lease(String other) {
    return new Lease(connection, other);
  }

  public SavedIdentities identities() {
    return new SavedIdentities(connection, source);
  }

  public Renames renames() {
    return new Renames(connection, source);
  }

  public SavedSource source() {
    return new SavedSource(connection, source);
  }

  public SavedQueries queries() {
    return new SavedQueries(connection, source);
  }

  public SavedReactions reactions() {
    return new SavedReactions(connection, source);
  }

  public Backfills backfills(UUID lineage) {
    return new Backfills(connection, lineage);
  }

  public Backlog backlog(UUID lineage) {
    return new Backlog(connection, connection, lineage);
  }

  /** Call it right after {@link SavedSource#takeOver}, before any backlog is looked at. */
  public BacklogConnection backlogConnection(SavedSource.LeaseTerm term) {
    return new BacklogConnection(connection, lease(), settings, term);
  }

  public EntryDeadLetters deadLetters(String owner) {
    return new EntryDeadLetters(connection, source, owner);
  }

  public SourceDeadLetters allDeadLetters() {
    return new SourceDeadLetters(connection, source);
  }

  public MissedChanges missedChanges() {
    return new MissedChanges(connection, source);
  }

  public Verifications verifications() {
    return new Verifications(connection, source);
  }

  public Pauses pauses() {
    return new Pauses(connection, source);
  }

  public SharedPositions sharedPositions() {
    return new SharedPositions(connection, source);
  }

  public ClockReadings clockReadings() {
    return new ClockReadings(connection, source);
  }

  public SavedTurns turns() {
    return new SavedTurns(connection, source);
  }

  public RelayLogs relayLogs() {
    return new RelayLogs(connection, source);
  }

  public RelayLog relayLog(UUID id) {
    return new RelayLog(connection, id);
  }

  public SavedStatus savedStatus() {
    return new SavedStatus(connection, source);
  }

  /** False once the connection, and with it the lease, is lost. */
  public boolean isOpen() {
    try {
      connection.ping();
      return true;
    } catch (Fault lost) {
      return false;
    }
  }

  /** Commits all that the work does to this store, or none of it. Other threads wait. */
  public void transaction(Runnable work) {
    connection.transaction(work);
  }

  @Override
  public void close() {
    connection.close();
  }

  public void erase() {
    erase(Sql.DROP_OUR_SCHEMA_IF_EMPTY);
  }

  /** Runs the statement {@code dropSchema} if the last table has gone. */
  void erase(String dropSchema) {
    transaction(
        () -> {
          if (!lease().tryAcquire()) {
            throw new Fault(FailureCode.IN_USE, "A host is running source " + source + ".");
          }
          connection.query("DELETE FROM pgreflex.sources WHERE id = $1", source);
          connection.query("DELETE FROM pgreflex.status WHERE source = $1", source);
          connection.query("DELETE FROM pgreflex.pauses WHERE source = $1", source);
          String any = "SELECT FROM pgreflex.sources UNION SELECT FROM pgreflex.definitions";
          if (!connection.exists(any)) {
            Migrations.drop(connection);
            connection.script(dropSchema);
          }
        });
  }
}
