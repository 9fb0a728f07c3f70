package io.pgreflex.store;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The saved state of one source, on one connection that any thread may use.
 *
 * <p>A host writes only while that connection holds the {@link Lease}. So one that has lost its
 * place, say by freezing, can no longer change anything.
 */
public final class Store implements AutoCloseable {
  private final Link link;
  private final String source;

  private Store(Link link, String source) {
    this.link = link;
    this.source = source;
  }

  /** Connects, and creates or migrates the schema. */
  public static Store open(ConnectionSettings settings, String source) {
    Session session = Session.open(settings, "state");
    Link link = new Link(session);
    try {
      // A role's own limits are meant for applications, and would end a large resync.
      session.set("statement_timeout = 0", "idle_in_transaction_session_timeout = 0");
      Migrations.apply(link, settings);
      return new Store(link, source);
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
  }

  /** The same, but it creates nothing where no host has ever run. */
  public static Optional<Store> find(ConnectionSettings settings, String source) {
    try (Link link = new Link(Session.openUnpinned(settings, "state"))) {
      return Migrations.version(link) == 0 ? Optional.empty() : Optional.of(open(settings, source));
    }
  }

  /** Removes all that is saved of a source, and the tables too once they hold nothing. */
  public static void erase(ConnectionSettings settings, String source) {
    find(settings, source)
        .ifPresent(
            found -> {
              try (Store store = found) {
                store.erase();
              }
            });
  }

  /**
   * Removes what a config has defined through the API, and the tables too if they hold nothing
   * else.
   */
  public static void eraseDefinitions(Shelf.Home home) {
    try (Shelf shelf = new Shelf(home)) {
      shelf.edit(items -> List.of());
    }
    erase(home.database(), "");
  }

  public Lease lease() {
    return new Lease(link, source);
  }

  /** That of another source, to look at. */
  public Lease lease(String other) {
    return new Lease(link, other);
  }

  public SavedIdentities identities() {
    return new SavedIdentities(link, source);
  }

  public Renames renames() {
    return new Renames(link, source);
  }

  public SavedSource source() {
    return new SavedSource(link, source);
  }

  public SavedQueries queries() {
    return new SavedQueries(link, source);
  }

  public SavedReactions reactions() {
    return new SavedReactions(link, source);
  }

  public Backlog backlog(UUID lineage) {
    return new Backlog(link, lineage);
  }

  public DeadLetters deadLetters(String owner) {
    return new DeadLetters(link, source, owner);
  }

  public LetterBox letterBox() {
    return new LetterBox(link, source);
  }

  public MissedChanges missedChanges() {
    return new MissedChanges(link, source);
  }

  public Pauses pauses() {
    return new Pauses(link, source);
  }

  /** The definitions in this database that are under these names, or that follow this source. */
  public List<Shelf.Label> definedHere(List<String> configs) {
    String condition =
        """
        config = ANY ($1::text[]) OR id IN (
          SELECT id FROM pgreflex.reactions WHERE source = $2
          UNION SELECT id FROM pgreflex.queries WHERE source = $2)
        """;
    return Shelf.labels(link, condition, Link.array(configs), source);
  }

  public SharedPositions sharedPositions() {
    return new SharedPositions(link, source);
  }

  public ClockReadings clockReadings() {
    return new ClockReadings(link, source);
  }

  public Turns turns() {
    return new Turns(link, source);
  }

  public StatusBoard statusBoard() {
    return new StatusBoard(link, source);
  }

  /** False once the connection, and with it the lease, is lost. */
  public boolean isOpen() {
    try {
      link.ping();
      return true;
    } catch (Fault lost) {
      return false;
    }
  }

  /** Commits all that the work does to this store, or none of it. Other threads wait. */
  public void transaction(Runnable work) {
    link.transaction(work);
  }

  @Override
  public void close() {
    link.close();
  }

  public void erase() {
    erase(Sql.DROP_OUR_SCHEMA_IF_EMPTY);
  }

  /**
   * @param dropSchema the statement to run if the last table has gone
   */
  void erase(String dropSchema) {
    transaction(
        () -> {
          if (!lease().tryAcquire()) {
            throw new Fault(FailureCode.IN_USE, "A host is running source " + source + ".");
          }
          link.query("DELETE FROM pgreflex.sources WHERE id = $1", source);
          link.query("DELETE FROM pgreflex.status WHERE source = $1", source);
          link.query("DELETE FROM pgreflex.pauses WHERE source = $1", source);
          if (link.query("SELECT FROM pgreflex.sources UNION SELECT FROM pgreflex.definitions")
              .isEmpty()) {
            Migrations.drop(link);
            link.script(dropSchema);
          }
        });
  }
}
