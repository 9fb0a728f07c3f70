package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.plan.IdentityReconciler;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.StateChange;
import io.pgreflex.pipeline.plan.StateChanges;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Watches the stored definitions for a running host. */
public final class DefinitionWatcher implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(DefinitionWatcher.class);
  private static final Duration LOOK = Duration.ofMillis(100);

  private final @Nullable DefinitionStore definitionStore;
  private final @Nullable MisplacedDefinitions misplaced;
  // A source logs the outages of its state database itself.
  private final boolean hasNoSource;
  // Those that the running pipelines were made from; null until the store has once been read.
  private volatile @Nullable List<DefinitionStore.Item> applied;
  private volatile @Nullable Fault trouble;

  public DefinitionWatcher(HostConfig config) {
    hasNoSource = config.sources().isEmpty();
    definitionStore = config.home().map(DefinitionStore::new).orElse(null);
    misplaced = definitionStore == null ? null : new MisplacedDefinitions(config, definitionStore);
  }

  /** All the definitions, if they can be read and are not those that were last applied. */
  public Optional<List<DefinitionStore.Item>> news() {
    try {
      List<DefinitionStore.Item> items = read();
      if (applied == null && misplaced != null) {
        misplaced.doubts().forEach(doubt -> LOG.warn(doubt.getMessage()));
      }
      trouble = null;
      return items.equals(applied) ? Optional.empty() : Optional.of(items);
    } catch (Fault unreadable) {
      if (trouble == null && hasNoSource) {
        LOG.errorf("The stored definitions cannot be read. %s", unreadable.getMessage());
      }
      trouble = unreadable;
      return Optional.empty();
    }
  }

  /** Why the definitions could not be read the last time. */
  public Optional<Fault> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** What is set up so wrongly that they have never been read. */
  public Optional<Fault> refusal() {
    return trouble()
        .filter(fault -> applied == null && fault.kind() == Fault.Kind.SETUP)
        .map(fault -> fault.in("The state database"));
  }

  public void applied(List<DefinitionStore.Item> items) {
    applied = items;
  }

  /**
   * The same plan, but each run first makes sure that it is up to date. A run orphans whatever its
   * plan lacks, which a standby that took over with an old one must not do.
   */
  public PipelinePlan guard(PipelinePlan plan) {
    return plan.withSource(
        store -> {
          admit(plan, store);
          IdentityReconciler.admit(plan, store);
          if (misplaced != null) {
            misplaced.requireNone(plan, store);
          }
          return plan.source().apply(store);
        });
  }

  @Override
  public void close() {
    if (definitionStore != null) {
      definitionStore.close();
    }
  }

  private void admit(PipelinePlan plan, StateStore store) {
    try {
      // The host soon applies them, and interrupts this thread if they touch its plan.
      while (!read().equals(applied)) {
        Backoff.sleep(LOOK);
      }
    } catch (Fault e) {
      if (Thread.currentThread().isInterrupted() || (applied == null && !covers(plan, store))) {
        throw new Fault(Fault.Kind.OUTAGE, e.problem(), e.remedy()).in("The stored definitions");
      }
    }
  }

  private static boolean covers(PipelinePlan plan, StateStore store) {
    return StateChanges.of(plan, store.identities().entries()).stream()
        .noneMatch(change -> change.action() == StateChange.Action.ORPHAN);
  }

  private List<DefinitionStore.Item> read() {
    return definitionStore == null ? List.of() : definitionStore.read();
  }
}
