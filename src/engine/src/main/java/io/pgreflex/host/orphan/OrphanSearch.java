package io.pgreflex.host.orphan;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.definition.MisplacedDefinitions;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.pipeline.plan.SavedSourceMatcher;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.QueryRow;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.StoreAddress;
import io.pgreflex.store.StoredFigures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the saved state that no entry of a config claims. It changes nothing. */
public final class OrphanSearch {
  /**
   * An orphan, with what it takes to remove it.
   *
   * @param state nowhere if its database cannot be reached
   * @param source null unless it is a pipeline of its own
   * @param reactions whose targets may hold a checkpoint of it
   * @param isInUse whether a host with another config is running it
   */
  public record FoundOrphan(
      Orphan orphan,
      StoreAddress state,
      @Nullable OrphanedSource source,
      List<ReactionRow> reactions,
      boolean isInUse) {
    /** Whether it is a source, a workflow or a query over several sources. */
    public boolean isPipeline() {
      return source != null || state.isNowhere();
    }
  }

  private final EffectiveConfig effective;
  private final HostConfig config;
  private final KnownServers servers;
  private final List<PipelinePlan> plans;
  private final Set<String> ids;
  private final List<FoundOrphan> found = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final Set<String> seen = new HashSet<>();
  // By id, the address of the state of each source that a saved one remembers as its sibling.
  private final Map<String, String> siblings = new LinkedHashMap<>();

  /** Searches at once. {@code given} is a way into a database that the config no longer names. */
  public OrphanSearch(EffectiveConfig effective, @Nullable ConnectionSettings given) {
    this.effective = effective;
    this.config = effective.merged();
    this.servers = new KnownServers(config, given);
    this.plans = PipelinePlanner.of(config);
    this.ids = config.ids();
    PipelinePlanner.stateDatabases(config).forEach(this::search);
    Map.copyOf(siblings).forEach(this::searchElsewhere);
  }

  public static List<Orphan> of(EffectiveConfig config) {
    return new OrphanSearch(config, null).found.stream().map(FoundOrphan::orphan).toList();
  }

  public KnownServers servers() {
    return servers;
  }

  public List<FoundOrphan> found() {
    return found;
  }

  /** Whether this source is known to have run beside one of the config's. */
  public boolean isSibling(String source) {
    return siblings.containsKey(source);
  }

  /** Why some of the config's own databases could not be searched. */
  public List<Fault> faults() {
    return faults;
  }

  private void search(ConnectionSettings database) {
    try {
      SavedEntries saved = SavedEntries.read(database);
      for (SourceRow row : saved.sources()) {
        if (!seen.add(row.id())) {
          continue;
        }
        Optional<PipelinePlan> owner =
            plans.stream()
                .filter(plan -> new SavedSourceMatcher(plan, saved).row().equals(Optional.of(row)))
                .findAny();

        StoreAddress state = new StoreAddress(database, row.id());
        if (owner.isPresent()) {
          addEntries(state, row, saved, owner.get());
          saved.siblings().stream()
              .filter(sibling -> sibling.source().equals(row.id()))
              .forEach(sibling -> siblings.put(sibling.id(), sibling.state()));
        } else if (wasInThisConfig(row, saved)) {
          addSource(state, row, saved);
        }
      }
    } catch (Fault unreachable) {
      faults.add(unreachable);
    }
  }

  private void searchElsewhere(String id, String address) {
    if (seen.contains(id)
        || plans.stream()
            .anyMatch(plan -> plan.id().equals(PlanIds.renamed(id, plan.identity()::currentId)))) {
      return;
    }
    String why = "The config has no connection to that server.";
    try {
      ConnectionSettings database = servers.reach(address).orElse(null);
      if (database != null) {
        SavedEntries saved = SavedEntries.read(database);
        saved.source(id).ifPresent(row -> addSource(new StoreAddress(database, id), row, saved));
        return;
      }
    } catch (Fault unreachable) {
      why = unreachable.problem();
    }
    String detail =
        "It has left the config. Its state is in %s, where any slot of it keeps WAL and anything defined through the API has stopped. %s"
            .formatted(address, why);
    Orphan orphan = pipeline(id, null, detail);
    found.add(new FoundOrphan(orphan, new StoreAddress(null, id), null, List.of(), false));
  }

  private boolean wasInThisConfig(SourceRow row, SavedEntries saved) {
    return plans.isEmpty()
        ? row.config() == null || row.config().equals(config.input().id())
        : plans.stream().anyMatch(plan -> new SavedSourceMatcher(plan, saved).wasInThisConfig(row));
  }

  private void addSource(StoreAddress state, SourceRow row, SavedEntries saved) {
    // A stored definition that is wrong has not left the config.
    if (row.isRunning() || effective.isWrong(PlanIds.ownerOf(row.id()))) {
      return;
    }
    MisplacedDefinitions misplaced = new MisplacedDefinitions(effective.file());
    List<String> stopped = misplaced.filedUnder(row.id(), saved);
    var source = new OrphanedSource(row, state.connection(), stopped, servers, config);
    String detail =
        "It is not in this config, and no host runs it."
            + source.describeSlots()
            + misplaced.describeStoppedWith(state, saved);
    Orphan orphan = pipeline(row.id(), source.retainedBytes(), detail);
    found.add(new FoundOrphan(orphan, state, source, saved.reactionsOf(row.id()), false));
    addEntries(state, row, saved, null);
  }

  private void addEntries(
      StoreAddress state, SourceRow row, SavedEntries saved, @Nullable PipelinePlan plan) {
    List<String> unclaimed = new ArrayList<>();
    saved.queriesOf(row.id()).forEach(query -> unclaimed.add(query.id()));
    saved.reactionsOf(row.id()).forEach(reaction -> unclaimed.add(reaction.id()));
    for (String id : plan == null ? ids : plan.entryIds()) {
      if (!unclaimed.remove(id)) {
        unclaimed.remove(config.renames().get(id));
      }
    }
    // An orphaned pipeline is listed in place of the query or workflow that it is named after.
    unclaimed.removeIf(
        id -> effective.isWrong(id) || (plan == null && id.equals(PlanIds.ownerOf(row.id()))));
    StoredFigures figures = unclaimed.isEmpty() ? null : figures(state);
    if (figures == null) {
      return;
    }
    for (QueryRow query : saved.queriesOf(row.id())) {
      if (unclaimed.contains(query.id())) {
        boolean inUse = row.isRunning() && !query.isOrphaned();
        Orphan orphan = entry(query.id(), row.id(), figures, null);
        found.add(new FoundOrphan(orphan, state, null, List.of(), inUse));
      }
    }
    for (ReactionRow reaction : saved.reactionsOf(row.id())) {
      if (unclaimed.contains(reaction.id())) {
        boolean inUse = row.isRunning() && !reaction.isOrphaned();
        Orphan orphan = entry(reaction.id(), row.id(), figures, reaction);
        found.add(new FoundOrphan(orphan, state, null, List.of(reaction), inUse));
      }
    }
  }

  private Orphan entry(
      String id, String source, StoredFigures figures, @Nullable ReactionRow reaction) {
    String left =
        ids.contains(id) ? "It no longer follows " + source + "." : "It is not in this config.";
    long letters = figures.deadLetters().getOrDefault(id, 0L);
    if (reaction == null) {
      String detail = left + " Its saved result is kept.";
      return new Orphan("query", id, source, null, null, null, null, letters, null, detail);
    }
    StoredFigures.Size backlog = figures.backlogs().getOrDefault(id, new StoredFigures.Size(0, 0));
    return new Orphan(
        "reaction",
        id,
        source,
        null,
        backlog.events(),
        backlog.bytes(),
        reaction.backlogLimit(),
        letters,
        figures.missedChanges().get(id),
        left + " Its checkpoint, backlog and dead letters are kept.");
  }

  private static Orphan pipeline(String id, @Nullable Long wal, String detail) {
    return new Orphan(
        PlanIds.kindOf(id), PlanIds.ownerOf(id), id, wal, null, null, null, null, null, detail);
  }

  private static @Nullable StoredFigures figures(StoreAddress state) {
    try (Session session = Session.openUnpinned(state.connection(), "state")) {
      return StoredFigures.read(session, state.source(), false).orElse(null);
    }
  }
}
