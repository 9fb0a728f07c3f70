package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.EntryStatus.State;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.watch.ResultView;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jboss.logging.Logger;

/** Runs one source, with its queries and reactions, until it is closed. */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Pipeline.class);

  private static final Duration DRAIN = Duration.ofSeconds(20);
  private static final Set<State> CONNECTED = Set.of(State.RUNNING, State.PAUSED);

  private final PipelineEntries entries;
  private final EntryStatus status;
  private final StartRefusal refusal;
  private final SourceDriver driver;
  private final Thread thread;

  private final CompletableFuture<List<String>> ended = new CompletableFuture<>();

  private volatile boolean stopping;

  private volatile boolean dead;

  /**
   * @param isInFile whether a mismatch of the entry with this id refuses the source's first start
   * @param refused told whenever there is a new {@link #refusal}
   */
  public Pipeline(
      PipelinePlan plan, Predicate<String> isInFile, Runnable refused, HostClock clock) {
    this.entries = new PipelineEntries(plan, isInFile, clock);
    this.status = entries.source;
    this.refusal = new StartRefusal(entries, refused);
    SharedSource shared = plan.shared();
    this.driver =
        shared == null
            ? new OrderedSourceDriver(this, entries)
            : new SharedSourceDriver(this, entries, shared);
    this.thread = SupervisedThreads.thread(plan.id(), this::supervise);
    thread.setUncaughtExceptionHandler((ended, cause) -> die(cause));
  }

  public void start() {
    thread.start();
  }

  /** Completes, with what went wrong on the way, once a finite source has been delivered. */
  public CompletableFuture<List<String>> ended() {
    return ended;
  }

  public StartRefusal refusal() {
    return refusal;
  }

  public PipelinePlan plan() {
    return entries.plan;
  }

  /** The status of the source, and then those of its queries and reactions. */
  public List<EntryStatus> status() {
    return entries.all();
  }

  /** Empty if the query is not one of this pipeline's. */
  public Optional<ResultView> resultView(String query) {
    return entries.resultView(query);
  }

  /** Whether the source has reached its database, whatever becomes of its events. */
  public boolean isConnected() {
    return isStandingBy() || CONNECTED.contains(status.state());
  }

  /** A query that is being filled takes a change for a row that was there, so it counts too. */
  public boolean isStarting() {
    return status.state() == State.STARTING
        || (status.state() == State.RUNNING
            && plan().queries().stream()
                .map(query -> entries.query(query.id()).state())
                .anyMatch(state -> state == State.STARTING || state == State.READING));
  }

  /** See {@link SourceDriver#caughtUp}. Tables that are being read count too. */
  public BooleanSupplier caughtUp() {
    BooleanSupplier stream = driver.caughtUp();
    return () ->
        status().stream().allMatch(each -> each.state() == State.RUNNING) && stream.getAsBoolean();
  }

  /** Whether the pipeline's thread has ended unexpectedly, which only a new process can fix. */
  public boolean isDead() {
    return dead;
  }

  public boolean isStandingBy() {
    return status.state() == State.STANDBY;
  }

  /** The entries that keep the pipeline from being ready. */
  public List<EntryStatus> unready() {
    return switch (status.state()) {
      case PAUSED -> List.of();
      case RUNNING ->
          driver.isCalled()
              ? List.of()
              : status().stream().filter(each -> !each.isReady()).toList();
      default -> List.of(status);
    };
  }

  /** Begins to drain and to save, without waiting for it. */
  public void stop() {
    stopping = true;
    if (!driver.drain()) {
      thread.interrupt();
    }
  }

  @Override
  public void close() {
    if (!stopping) {
      stop();
    }
    if (!SupervisedThreads.join(thread, DRAIN)) {
      thread.interrupt();
      var unused = SupervisedThreads.join(thread, DRAIN);
    }
  }

  boolean isStopping() {
    return stopping;
  }

  void sourceEnded() {
    stopping = true;
    ended.complete(entries.all().stream().flatMap(each -> each.trouble().stream()).toList());
  }

  private void supervise() {
    try (entries.loaded) {
      while (!stopping) {
        Backoff.USUAL.until(() -> stopping || runDriver());
      }
    }
  }

  /** Returns false if the store or the broker failed before the source had run. */
  private boolean runDriver() {
    try {
      refusal.beforeStart();
      driver.run();
      return true;
    } catch (RuntimeException e) {
      return stopping || showDown(e);
    }
  }

  /** Returns whether the source had been running, in which case the backoff starts afresh. */
  boolean showDown(RuntimeException cause) {
    boolean ran = status.state() == State.RUNNING;
    refusal.failed(cause);
    status.down(cause);
    if (ran) {
      Backoff.sleep(Backoff.SHORTEST);
    }
    return ran;
  }

  private void die(Throwable cause) {
    if (!stopping) {
      dead = true;
      LOG.error(status + " has lost its thread.", cause);
      status.set(
          State.STOPPED,
          new Fault(FailureCode.THREAD_ENDED, "Its thread has ended: " + cause + "."));
    }
  }
}
