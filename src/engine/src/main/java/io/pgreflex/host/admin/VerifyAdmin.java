package io.pgreflex.host.admin;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.TableVerdict;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.Verifications;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the running hosts to verify queries and kept tables, and tells what they have found. */
public final class VerifyAdmin {
  // A host looks for requests twice a second, and says once a second that it is at work.
  private static final int PATIENCE_SECONDS = 10;
  private static final Set<String> STUCK = Set.of("down", "stopped", "paused", "full");

  /**
   * The latest verification of a query, or of a reaction on one source.
   *
   * @param due whether it has yet to end. Until then, {@code tables} are those of the one before
   * @param obstacle why it is due and cannot go on; null if it can
   * @param repaired what differed before the repair, if one was asked for
   */
  public record EntryVerdict(
      String kind,
      String id,
      String source,
      boolean due,
      long rowsDone,
      @Nullable String obstacle,
      @Nullable Instant endedAt,
      List<TableVerdict> tables,
      List<TableVerdict> repaired) {
    /** Whether all its rows were compared, and none differs. */
    @JsonProperty
    public boolean equal() {
      return !due
          && tables.stream().allMatch(table -> table.problem() == null && table.differences() == 0);
    }
  }

  private final PipelineStores stores;
  private final @Nullable String reaction;

  VerifyAdmin(HostConfig config, @Nullable String reaction) {
    PipelineStores all = PipelineStores.of(config);
    this.reaction = reaction;
    stores =
        (reaction == null ? all : all.having("reaction", reaction, EntryControl::reactions))
            .where(plan -> !entries(plan).isEmpty());
  }

  /** Returns at once. With {@code repair}, what differs is mended and then compared again. */
  public List<EntryVerdict> start(boolean repair) {
    if (stores.plans().isEmpty()) {
      throw Fault.config(
          reaction == null
              ? "The config has no query and no kept table to verify."
              : "Reaction "
                  + reaction
                  + " keeps no table and follows no query, so it cannot be verified.",
          "Those with backfill: false or enableBootstrap: false hold only changes, and do not count.");
    }
    if (!stores
        .map((plan, store) -> store.lease().isHeld())
        .equals(Collections.nCopies(stores.plans().size(), true))) {
      throw Fault.setup(
          "No host is running, and only a host knows how far each entry has come.",
          "Start one with `pgreflex run`.");
    }
    stores.forEach(
        (plan, store) ->
            store.transaction(
                () -> entries(plan).forEach(entry -> store.verifications().ask(entry, repair))));
    return latest();
  }

  /** An entry that has never been verified is left out. */
  public List<EntryVerdict> latest() {
    return stores.map(this::latest).stream().flatMap(List::stream).toList();
  }

  /** A reaction is right only if the queries that it follows are. */
  private List<String> entries(PipelinePlan plan) {
    return plan.verifiableIds().stream()
        .filter(
            id ->
                reaction == null
                    || id.equals(reaction)
                    || plan.reactions().stream()
                        .anyMatch(each -> each.id().equals(reaction) && each.feeds().contains(id)))
        .toList();
  }

  private List<EntryVerdict> latest(PipelinePlan plan, StateStore store) {
    Map<String, Verifications.Latest> all = store.verifications().all();
    List<EntryVerdict> verdicts = new ArrayList<>();
    for (String id : entries(plan)) {
      Verifications.Latest latest = all.get(id);
      if (latest != null) {
        boolean isQuery = plan.queries().stream().anyMatch(query -> query.id().equals(id));
        boolean waits = latest.due() && latest.idleSeconds() >= PATIENCE_SECONDS;
        verdicts.add(
            new EntryVerdict(
                isQuery ? "query" : "reaction",
                id,
                plan.id(),
                latest.due(),
                latest.rowsDone(),
                waits ? obstacle(plan, store, id) : null,
                latest.endedAt(),
                latest.found(),
                latest.repaired()));
      }
    }
    return verdicts;
  }

  private static @Nullable String obstacle(PipelinePlan plan, StateStore store, String id) {
    if (!store.lease().isHeld()) {
      return "No host is running.";
    }
    return store.savedStatus().read().stream()
        .filter(
            line ->
                (line.id().equals(id) || line.id().equals(plan.id()))
                    && STUCK.contains(line.state()))
        .map(
            line ->
                "The %s %s is %s. %s"
                    .formatted(line.kind(), line.id(), line.state(), line.detail())
                    .strip())
        .findFirst()
        .orElse(null);
  }
}
