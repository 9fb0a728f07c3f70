package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.Fault;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tracks the set-up fault that keeps a source from starting. The source keeps trying anyway. */
public final class StartRefusal {
  private static final Logger LOG = Logger.getLogger(StartRefusal.class);

  private final PipelineEntries entries;
  private final Runnable listener;
  private volatile @Nullable Fault cause;
  // Whether the store had nothing of the source when the pipeline first reached it.
  private volatile @Nullable Boolean wasUnknown;
  private volatile boolean stoodBy;

  StartRefusal(PipelineEntries entries, Runnable listener) {
    this.entries = entries;
    this.listener = listener;
  }

  /**
   * The fault, if any. A former standby was set up rightly, so it waits for its server as an active
   * host does.
   */
  public Optional<Fault> cause() {
    return Optional.ofNullable(cause)
        .filter(fault -> !entries.hasStarted() && (!stoodBy || fault.kind() == Fault.Kind.CONFIG));
  }

  /** Removes what a refused first start has put in the store. Close the pipeline first. */
  public void discardFirstStart() {
    if (cause().isPresent() && Boolean.TRUE.equals(wasUnknown)) {
      wasUnknown = false;
      try {
        entries.plan.state().discardIfNeverStarted();
      } catch (Fault e) {
        LOG.debugf("%s leaves its empty state: %s", entries.source, e.problem());
      }
    }
  }

  /** Called before anything is written to the store. */
  void beforeStart() {
    if (wasUnknown == null) {
      wasUnknown = !entries.plan.state().hasStarted();
    }
  }

  void failed(RuntimeException failure) {
    if (failure instanceof Fault fault
        && (fault.kind() == Fault.Kind.CONFIG || fault.kind() == Fault.Kind.SETUP)) {
      cause = fault.in(entries.source.toString());
      listener.run();
    } else {
      clear();
    }
  }

  void standsBy() {
    stoodBy = true;
    clear();
  }

  void clear() {
    cause = null;
  }
}
