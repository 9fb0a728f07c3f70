package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Batch;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.Restart;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.lane.Lane;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pipeline in motion: the source's thread, a lane for each reaction, and their housekeeping. */
final class Flow implements AutoCloseable {
  private static final Duration SAVE_EVERY = Duration.ofMillis(200);
  private static final Duration OBEY_EVERY = Duration.ofMillis(500);
  private static final Duration CHECK_EVERY = Duration.ofSeconds(3);
  // With hundreds of tables, a check is real work for the server.
  private static final int CHECK_REST = 200;
  private static final Duration DRAIN = Duration.ofSeconds(5);

  private final Roster roster;
  private final Tenancy tenancy;
  private final Capture capture;
  private final List<LiveQuery> queries;
  private final Position until;
  private final Lanes lanes;
  private final OrphanedEntries orphans;
  private final SafePosition safe;
  private final Display display;
  private final Crew crew;
  private volatile boolean draining;
  // Why to stop once all is saved, if it is not simply that the host is stopping.
  private volatile @Nullable RuntimeException cause;
  private volatile boolean arrived;

  /**
   * @param until it ends by itself after the transaction at this position
   */
  Flow(Roster roster, Tenancy tenancy, List<LiveQuery> queries, Position until) {
    this.roster = roster;
    this.tenancy = tenancy;
    this.capture = tenancy.capture();
    this.queries = queries;
    this.until = until;
    this.lanes = new Lanes(roster, tenancy);
    this.orphans = new OrphanedEntries(roster.plan(), tenancy.store());
    this.safe = new SafePosition(tenancy, queries, lanes.all(), orphans);
    this.display = new Display(roster, queries);
    this.crew = new Crew(tenancy.source());
  }

  /**
   * Returns whether it has come to {@code until} or to the end of its source, rather than been
   * drained.
   */
  boolean perform() {
    tenancy.store().source().setDelivering(true);
    lanes.start(crew);
    crew.start("reader", this::read);
    crew.every(SAVE_EVERY, "saver", safe::advance);
    crew.every(OBEY_EVERY, "orders", this::obey);
    crew.start("checker", this::keepChecking);
    crew.await();
    return arrived;
  }

  void drain() {
    draining = true;
    lanes.all().forEach(lane -> lane.inbox().closing());
  }

  @Override
  public void close() {
    crew.close();
    display.close();
    // A thread that will not end must not write under the next run's feet.
    if (crew.isAlive()) {
      tenancy.store().close();
    }
  }

  private void read() {
    Map<String, List<Outlet>> followers = lanes.outlets();
    orphans.join(followers);
    display.join(followers);
    QueryTime time = new QueryTime(roster, tenancy, queries);
    Fanout fanout = new Fanout(tenancy.source(), queries, time, followers);
    Batch last = new Batch(List.of(), capture.start().position(), false);
    while (!draining && !hasArrived(last)) {
      Batch batch;
      try {
        time.wake(last);
        batch = capture.read();
      } catch (Fault e) {
        drain(e);
        break;
      }
      showRunning();
      display.arrived(batch);
      fanout.accept(time.admit(batch));
      safe.reach(batch);
      display.handedOut(batch);
      last = batch;
    }
    lanes.finish(DRAIN);
    boolean saved = !last.open() && safe.settle(last.next());
    lanes.all().forEach(Lane::saveCheckpoint);
    lanes.all().forEach(Lane::showLag);
    tenancy.store().source().setDelivering(!saved);
    if (cause != null) {
      throw cause;
    }
    if (!saved && !draining) {
      throw Fault.outage("A resync waits for a reaction whose backlog is full.");
    }
    arrived = !draining;
    crew.finish();
  }

  private boolean hasArrived(Batch last) {
    return !last.open() && (until.isBefore(last.next()) || (capture.hasEnded() && lanes.areDone()));
  }

  private void showRunning() {
    if (until.equals(Position.END) && roster.source().state() != Vitals.State.RUNNING) {
      roster.started();
      roster.source().set(Vitals.State.RUNNING);
    }
  }

  private void obey() {
    Set<String> paused = tenancy.store().pauses().all();
    display.pauses(paused);
    if (paused.contains(tenancy.source())) {
      drain();
    } else if (lanes.obey() || tenancy.store().source().isResyncAsked()) {
      drain(new Restart("a resync was asked for"));
    } else if (!tenancy.store().identities().forgotten().isEmpty()) {
      drain(new Restart("an entry is to be forgotten"));
    }
  }

  private void keepChecking() {
    Backoff.sleep(CHECK_EVERY);
    while (!draining) {
      Backoff.restAfter(this::check, CHECK_REST, CHECK_EVERY);
    }
  }

  private void check() {
    try {
      safe.memo(capture.check());
      measureClocks();
    } catch (Fault e) {
      drain(e);
    }
  }

  /** Lag compares commit times with this host's clock. What the round trip explains is no skew. */
  private void measureClocks() {
    long before = Commit.now();
    long source = capture.now();
    long ahead = source < before ? source - before : Math.max(0, source - Commit.now());
    roster.all().forEach(each -> each.meter().setSourceAhead(ahead));
  }

  /** What is saved on the way down is what makes the repair of a gap exact. */
  private synchronized void drain(RuntimeException why) {
    if (!draining) {
      cause = why;
      drain();
    }
  }
}
