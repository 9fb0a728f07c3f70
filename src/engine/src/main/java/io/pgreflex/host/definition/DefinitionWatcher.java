package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.StateChange;
import io.pgreflex.pipeline.plan.StateChangePlanner;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Polls the stored definitions for a running host. */
public final class DefinitionWatcher implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(DefinitionWatcher.class);
  private static final Duration RECHECK_INTERVAL = Duration.ofMillis(100);

  private final HostConfig file;
  private final DefinitionStore definitions;
  // The items that the running pipelines were made from; null until the store has once been read.
  private volatile @Nullable List<DefinitionStore.Item> applied;
  private volatile @Nullable Fault readFailure;

  public DefinitionWatcher(HostConfig file) {
    this.file = file;
    this.definitions = DefinitionHome.of(file).store();
  }

  /** All the definitions, if they can be read and differ from those that were last applied. */
  public Optional<List<DefinitionStore.Item>> changed() {
    try {
      List<DefinitionStore.Item> items = definitions.read();
      readFailure = null;
      return items.equals(applied) ? Optional.empty() : Optional.of(items);
    } catch (Fault unreadable) {
      // If there is a source, it logs the outages of its state database itself.
      if (readFailure == null && file.sources().isEmpty()) {
        LOG.errorf("The stored definitions cannot be read. %s", unreadable.getMessage());
      }
      readFailure = unreadable;
      return Optional.empty();
    }
  }

  /** Why the last read failed, if it did. */
  public Optional<Fault> readFailure() {
    return Optional.ofNullable(readFailure);
  }

  /** The fault in the set-up that has kept the definitions from ever being read. */
  public Optional<Fault> refusal() {
    return readFailure()
        .filter(fault -> applied == null && fault.kind() == Fault.Kind.SETUP)
        .map(fault -> fault.in("The state database"));
  }

  public void markApplied(List<DefinitionStore.Item> items) {
    applied = items;
  }

  /**
   * The same plan, but each run first makes sure that it is up to date. A run orphans whatever its
   * plan lacks, which a standby that took over with an old plan must not do.
   */
  public PipelinePlan guard(PipelinePlan plan) {
    MisplacedDefinitions misplaced = new MisplacedDefinitions(file);
    return plan.withSource(
        store -> {
          List<DefinitionStore.Item> before = awaitApplied(plan, store);
          IdentityReconciler.admit(plan, store);
          // The first reading has any definition deleted meanwhile, and the second any new one.
          Predicate<String> isInHome = id -> has(before, id) || has(definitions.read(), id);
          misplaced.requireNone(plan, store.identities().entries(), isInHome);
          misplaced.warnIfHomeLeft(store);
          return plan.source().apply(store);
        });
  }

  @Override
  public void close() {
    definitions.close();
  }

  /** Returns the applied items, or none if the plan can safely run although they are unreadable. */
  private List<DefinitionStore.Item> awaitApplied(PipelinePlan plan, StateStore store) {
    try {
      List<DefinitionStore.Item> items = definitions.read();
      // The host soon applies them, and interrupts this thread if they touch its plan.
      while (!items.equals(applied)) {
        Backoff.sleep(RECHECK_INTERVAL);
        items = definitions.read();
      }
      return items;
    } catch (Fault e) {
      if (Thread.currentThread().isInterrupted() || (applied == null && wouldOrphan(plan, store))) {
        throw Fault.outage(e.problem(), e.remedy()).in("The stored definitions");
      }
      return List.of();
    }
  }

  private static boolean wouldOrphan(PipelinePlan plan, StateStore store) {
    return StateChangePlanner.of(plan, store.identities().entries()).stream()
        .anyMatch(change -> change.action() == StateChange.Action.ORPHAN);
  }

  private static boolean has(List<DefinitionStore.Item> items, String id) {
    return items.stream().anyMatch(item -> item.id().equals(id));
  }
}
