package io.pgreflex.host.run;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Diagnosis.Level;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.definition.MisplacedDefinitions;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.StateChange;
import io.pgreflex.pipeline.plan.StateChange.Action;
import io.pgreflex.pipeline.plan.StateChangePlanner;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Session;
import io.pgreflex.store.SavedEntries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Works out what a start would do to the saved state of a whole config. It changes nothing. */
public final class StartPreview {
  private static final Logger LOG = Logger.getLogger(StartPreview.class);
  // A database that is slower than this must not hold up the other sources.
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final EffectiveConfig effective;
  private final HostConfig config;
  private final List<PipelinePlan> plans;
  private final List<StateChange> changes = new CopyOnWriteArrayList<>();

  public StartPreview(EffectiveConfig effective) {
    this.effective = effective;
    this.config = effective.merged();
    this.plans = PipelinePlanner.of(config);
  }

  /** Why the file must not start. This is asked before any of its sources has changed anything. */
  Optional<Fault> refusal() {
    List<Fault> excesses = new CopyOnWriteArrayList<>();
    List<Runnable> checks = new ArrayList<>();
    Consumer<Diagnosis> log = found -> LOG.warn(found.problem() + " " + found.remedy());
    PipelinePlanner.stateDatabases(config).forEach(state -> checks.add(() -> compare(state, log)));
    checks.add(() -> excesses.addAll(ConnectionBudget.excesses(config, plans)));
    List<Thread> threads =
        checks.stream().map(check -> SupervisedThreads.thread("preview", check)).toList();
    threads.forEach(Thread::start);
    threads.forEach(thread -> SupervisedThreads.join(thread, TIMEOUT));
    return changes.stream()
        .filter(each -> each.action() == Action.REFUSE && effective.stored(each.id()).isEmpty())
        .findFirst()
        .map(StateChange::fault)
        .or(() -> excesses.stream().findFirst());
  }

  /** The changes, and the entries that are orphaned already or would be. */
  public List<Diagnosis> diagnose() {
    List<Diagnosis> all = new ArrayList<>();
    ConnectionBudget.excesses(config, plans)
        .forEach(excess -> all.add(Diagnosis.of("connections", Level.ERROR, excess)));
    PipelinePlanner.stateDatabases(config).forEach(database -> compare(database, all::add));
    changes.stream().filter(c -> c.action() != Action.ORPHAN).forEach(c -> all.add(diagnosis(c)));

    for (Orphan orphan : OrphanSearch.of(effective)) {
      boolean isNew =
          changes.stream().anyMatch(c -> c.action() == Action.ORPHAN && c.id().equals(orphan.id()));
      String state = isNew ? "A start would orphan it. " : "It is orphaned. ";
      String subject = orphan.kind() + " " + orphan.id();
      all.add(new Diagnosis(subject, Level.WARNING, state + orphan.detail(), orphan.remedy()));
    }
    return all.stream().distinct().toList();
  }

  /** Adds to {@link #changes} what a start would do to the state in one database. */
  private void compare(ConnectionSettings database, Consumer<Diagnosis> warnings) {
    try {
      SavedEntries saved = SavedEntries.read(database);
      plans.stream()
          .filter(plan -> database.equals(plan.state().database()))
          .forEach(plan -> changes.addAll(StateChangePlanner.of(plan, saved)));
      if (database.equals(effective.home().database())) {
        new MisplacedDefinitions(effective.file()).sourcesOfOtherConfigs(saved).forEach(warnings);
        if (config.state() != null) {
          config.sources().forEach(source -> refuseIfStateLeftBehind(source, saved));
        } else if (saved.sources().isEmpty()) {
          slotsLeftBehind(database).forEach(warnings);
        }
      }
    } catch (Fault unreachable) {
      // The sources that keep their state there report it, and compare once they reach it.
    }
  }

  /**
   * The idle slots in the server's other databases. Before a first start with no {@code state},
   * they are all that shows of an earlier config whose every source was replaced.
   */
  private List<Diagnosis> slotsLeftBehind(ConnectionSettings database) {
    List<String> read =
        config.sources().stream()
            .flatMap(source -> Stream.ofNullable(source.database()))
            .map(own -> own.endpoint().database())
            .toList();
    try (Session session = Session.openUnpinned(database, "state")) {
      return ReplicationSlot.all(session::script).stream()
          .filter(slot -> slot.name().startsWith("pgreflex_") && !slot.isActive())
          .filter(slot -> !read.contains(slot.database()))
          .map(StartPreview::leftBehind)
          .toList();
    }
  }

  /** Refuses a source that {@code state} knows nothing of, while its own database has its state. */
  private void refuseIfStateLeftBehind(HostConfig.ConfiguredSource source, SavedEntries saved) {
    ConnectionSettings own = source.database();
    String former = config.renames().getOrDefault(source.id(), source.id());
    if (own != null
        && saved.source(source.id()).or(() -> saved.source(former)).isEmpty()
        && SavedEntries.read(own).source(former).isPresent()) {
      String problem =
          "Its saved state is in " + own.address() + ", and not in the database that state names.";
      String remedy =
          "Copy it there with `pg_dump --schema pgreflex`, or leave out state. To start anew, first run `pgreflex teardown` without state.";
      changes.add(StateChange.refusal("source", source.id(), problem, remedy));
    }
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
}
