package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.SlotBlockers;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.publication.PublicationSync;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.source.postgres.stream.WalSenders;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * An operator's work on the slots and publications of a source's database. A {@link Removal}
 * connects by itself, so it can be run after this is closed.
 */
public final class ReplicationMaintenance implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ReplicationMaintenance.class);

  private final PostgresSourceSettings settings;
  private final PostgresSource source;
  private final ServerObjectNames names;
  private final ControlConnection control;

  public ReplicationMaintenance(PostgresSourceSettings settings, String id) {
    this.settings = settings;
    this.source = new PostgresSource(settings, id);
    this.names = source.names();
    this.control = ControlConnection.open(settings.connection());
  }

  /** The slots of the whole cluster. */
  public List<ReplicationSlot> slots() {
    return ReplicationSlot.all(control);
  }

  public List<Publication> publications() {
    return List.copyOf(Publication.all(control).values());
  }

  /**
   * @param name null for the source's own, whose publications are then made first
   * @return the slot's name
   */
  public String createSlot(@Nullable String name) {
    String slot = requireNonNullElse(name, names.slot());
    ServerObjectNames.checkSlot(slot);
    SourceRequirements.enforce(SourceRequirements.ofServer(control));
    if (slot.equals(names.slot())) {
      new OwnPublications(source.resolve(control)).publish(false, Set.of());
    }
    WalSenders senders = new WalSenders(settings.connection(), control, names.source());
    try (ReplicationConnection sender = senders.open()) {
      Set<String> reported = new HashSet<>();
      senders.createSlot(sender, slot, () -> reportBlockers(slot, reported));
    }
    return slot;
  }

  /**
   * @param name null for the source's own; otherwise a plain one of the tables as they are now
   * @return the names of the publications
   */
  public List<String> createPublication(@Nullable String name) {
    ResolvedScope resolved = source.resolve(control);
    if (name == null) {
      new OwnPublications(resolved).publish(false, Set.of());
      return resolved.publications();
    }
    ServerObjectNames.checkPublication(name);
    new OwnPublications(resolved).createPlain(name);
    return List.of(name);
  }

  public Removal slotRemoval(String name) {
    return removal(ReplicationSlot.find(control, name).orElseThrow(() -> absent("slot", name)));
  }

  public Removal publicationRemoval(String name) {
    if (!Publication.all(control).containsKey(name)) {
      throw absent("publication", name);
    }
    return removal("the publication " + name, "DROP PUBLICATION " + Sql.identifier(name));
  }

  /**
   * The objects that the source has created here, without those that it only used.
   *
   * @param saved tells whether it made a slot that the config names, or used to name
   */
  public List<Removal> footprint(@Nullable Bookmark saved) {
    ServerFingerprint fingerprint =
        saved == null ? null : ServerFingerprint.parse(saved.fingerprint());
    List<Removal> removals = new ArrayList<>();
    for (ReplicationSlot slot : slots()) {
      boolean byDefault = settings.slotName() == null && slot.name().equals(names.slot());
      boolean made = byDefault || (fingerprint != null && fingerprint.madeSlot(slot.name()));
      if (made && SourceRequirements.ofSlot(slot, control).isEmpty()) {
        removals.add(removal(slot));
      }
    }
    for (String drop : PublicationSync.uninstall(control, names)) {
      String what = "the event trigger " + names.syncSchema() + ", if any, and its functions";
      removals.add(removal(what, drop, Sql.DROP_OUR_SCHEMA_IF_EMPTY));
    }
    publications().stream()
        .filter(names::owns)
        .forEach(publication -> removals.add(publicationRemoval(publication.name())));
    return removals;
  }

  @Override
  public void close() {
    control.close();
  }

  private void reportBlockers(String slot, Set<String> reported) {
    for (String blocker : SlotBlockers.of(control, slot)) {
      if (reported.add(blocker)) {
        LOG.warnf("The slot %s cannot be made until %s ends.", slot, blocker);
      }
    }
  }

  /** Another role may have published for this one, and then only that role can undo it. */
  private Removal removal(String what, String drop, String... afterwards) {
    return new Removal(
        what,
        () -> {
          try (ControlConnection own = ControlConnection.open(settings.connection())) {
            own.query(drop + ";" + String.join(";", afterwards));
          } catch (Fault refusal) {
            String problem = control.endpoint() + " may not remove " + what + ".";
            String remedy = "As its owner, run: " + drop + "; and then repeat this command.";
            throw SourcePrivileges.explain(refusal, () -> List.of(Fault.setup(problem, remedy)));
          }
        });
  }

  private Removal removal(ReplicationSlot slot) {
    if (slot.isActive()) {
      throw new Fault(
          FailureCode.IN_USE,
          "The slot %s is in use by process %d.".formatted(slot.name(), slot.activePid()),
          "Stop its consumer first.");
    }
    return new Removal(
        "the slot " + slot.name() + ", with the changes that wait in it",
        () -> {
          try (ControlConnection own = ControlConnection.open(settings.connection())) {
            slot.drop(own);
          }
        });
  }

  private Fault absent(String kind, String name) {
    return Fault.config(
        "There is no " + kind + " " + name + " in " + control.endpoint() + ".",
        "See `pgreflex " + kind + " list`.");
  }
}
