package io.pgreflex.host.run;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Doctor.Diagnosis;
import io.pgreflex.host.admin.Doctor.Level;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.StateChange;
import io.pgreflex.pipeline.plan.StateChange.Action;
import io.pgreflex.pipeline.plan.StateChanges;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Session;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.store.SavedEntries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** What a start would do to the saved state of a whole config. It changes nothing. */
public final class StartPreview {
  private static final Logger LOG = Logger.getLogger(StartPreview.class);
  // A database that is slower than this must not hold up the other sources.
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private StartPreview() {}

  /** Why the file must not start, asked before any of its sources has changed anything. */
  static Optional<Fault> refusal(HostConfig config, List<PipelinePlan> plans) {
    List<StateChange> changes = new CopyOnWriteArrayList<>();
    List<Thread> readers =
        PipelinePlanner.stateDatabases(plans)
            .map(
                database ->
                    SupervisedThreads.thread(
                        "preview",
                        () -> {
                          changes.addAll(changesIn(database, config, plans));
                          slotsLeftBehind(config, database)
                              .forEach(d -> LOG.warn(d.problem() + " " + d.remedy()));
                        }))
            .collect(Collectors.toCollection(ArrayList::new));
    List<Fault> excesses = new CopyOnWriteArrayList<>();
    readers.add(
        SupervisedThreads.thread(
            "preview", () -> excesses.addAll(ConnectionBudget.excesses(config, plans))));
    readers.forEach(Thread::start);
    readers.forEach(reader -> SupervisedThreads.join(reader, PATIENCE));
    return changes.stream()
        .filter(change -> change.action() == Action.REFUSE)
        .filter(change -> config.stored(change.id()).isEmpty())
        .findFirst()
        .map(StateChange::fault)
        .or(() -> excesses.stream().findFirst());
  }

  /** The changes, and the entries that are orphaned already or would be. */
  public static List<Diagnosis> diagnose(HostConfig config) {
    List<PipelinePlan> plans = PipelinePlanner.of(config);
    List<Diagnosis> all = new ArrayList<>();
    for (Fault excess : ConnectionBudget.excesses(config, plans)) {
      all.add(new Diagnosis("connections", Level.ERROR, excess.problem(), excess.remedy()));
    }
    List<StateChange> changes =
        PipelinePlanner.stateDatabases(plans)
            .flatMap(database -> changesIn(database, config, plans).stream())
            .toList();
    for (StateChange change : changes) {
      if (change.action() != Action.ORPHAN) {
        all.add(diagnosis(change));
      }
    }
    PipelinePlanner.stateDatabases(plans)
        .forEach(database -> all.addAll(slotsLeftBehind(config, database)));
    for (Orphan orphan : OrphanSearch.of(config)) {
      boolean isNew =
          changes.stream().anyMatch(c -> c.action() == Action.ORPHAN && c.id().equals(orphan.id()));
      String state = isNew ? "A start would orphan it. " : "It is orphaned. ";
      String subject = orphan.kind() + " " + orphan.id();
      all.add(new Diagnosis(subject, Level.WARNING, state + orphan.detail(), orphan.remedy()));
    }
    return all.stream().distinct().toList();
  }

  /**
   * Before a first start with no {@code state}: the idle slots in the server's other databases.
   * They are all that shows of an earlier config whose every source was replaced.
   */
  private static List<Diagnosis> slotsLeftBehind(HostConfig config, ConnectionSettings database) {
    if (config.state() != null
        || !config.home().map(DefinitionStore.Home::database).equals(Optional.of(database))) {
      return List.of();
    }
    Set<String> read = new HashSet<>();
    config.sources().stream()
        .flatMap(source -> Stream.ofNullable(source.database()))
        .forEach(own -> read.add(own.endpoint().database()));
    try (Session session = Session.openUnpinned(database, "state")) {
      List<ReplicationSlot> idle =
          ReplicationSlot.all(session::script).stream()
              .filter(slot -> slot.name().startsWith("pgreflex_") && !slot.isActive())
              .filter(slot -> !read.contains(slot.database()))
              .toList();
      return idle.isEmpty() || !SavedEntries.read(database).sources().isEmpty()
          ? List.of()
          : idle.stream().map(StartPreview::leftBehind).toList();
    } catch (Fault unreachable) {
      return List.of();
    }
  }

  /** The sources that the database in {@code state} knows nothing of, while their own one does. */
  private static List<StateChange> statesLeftBehind(HostConfig config, SavedEntries saved) {
    List<StateChange> refusals = new ArrayList<>();
    try {
      for (HostConfig.ConfiguredSource source : config.sources()) {
        ConnectionSettings own = source.database();
        String former = config.renames().getOrDefault(source.id(), source.id());
        if (config.state() != null
            && own != null
            && saved.source(source.id()).or(() -> saved.source(former)).isEmpty()
            && SavedEntries.read(own).source(former).isPresent()) {
          refusals.add(
              StateChange.refusal(
                  "source",
                  source.id(),
                  "Its saved state is in %s, and not in the database that state names."
                      .formatted(own.address()),
                  "Copy it there with `pg_dump --schema pgreflex`, or leave out state. To start anew, first run `pgreflex teardown` without state."));
        }
      }
    } catch (Fault unreachable) {
      // The sources report that themselves.
    }
    return refusals;
  }

  private static Diagnosis leftBehind(ReplicationSlot slot) {
    return new Diagnosis(
        "saved state",
        Level.WARNING,
        "This config starts anew, while no host reads the slot %s of the database %s. It keeps WAL, and anything defined through the API there has stopped."
            .formatted(slot.name(), slot.database()),
        "If that source was in this config, name its database as `state`, or run `pgreflex teardown` with the earlier config.");
  }

  private static Diagnosis diagnosis(StateChange change) {
    String outlook =
        switch (change.action()) {
          case REFUSE -> "A start would be refused.";
          case RENAME -> "A start would rename it.";
          case ORPHAN -> "A start would orphan it.";
          case ADOPT -> "A start would adopt it.";
          case FILL_AGAIN -> "A start would fill it again.";
          case FILL_IF_BEHIND -> "A start would fill it again, unless its checkpoint is there.";
          case STOP_IF_BEHIND -> "A start would stop it, unless its checkpoint is there.";
          case READ_AGAIN -> "A start would read it again.";
          case MISS_CHANGES -> "A start would mark it as having missed changes.";
        };
    Level level =
        switch (change.action()) {
          case REFUSE -> Level.ERROR;
          case ORPHAN, FILL_AGAIN, FILL_IF_BEHIND, STOP_IF_BEHIND, MISS_CHANGES -> Level.WARNING;
          case RENAME, ADOPT, READ_AGAIN -> Level.OK;
        };
    return new Diagnosis(change.subject(), level, outlook + " " + change.effect(), change.remedy());
  }

  private static List<StateChange> changesIn(
      ConnectionSettings database, HostConfig config, List<PipelinePlan> plans) {
    try {
      SavedEntries saved = SavedEntries.read(database);
      Stream<StateChange> ofPlans =
          plans.stream()
              .filter(plan -> database.equals(plan.state().database()))
              .flatMap(plan -> StateChanges.of(plan, saved).stream());
      return Stream.concat(ofPlans, statesLeftBehind(config, saved).stream()).toList();
    } catch (Fault unreachable) {
      // The sources that keep their state there report it, and compare once they reach it.
      return List.of();
    }
  }
}
