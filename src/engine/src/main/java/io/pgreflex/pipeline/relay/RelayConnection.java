package io.pgreflex.pipeline.relay;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.store.RelayLog;
import io.pgreflex.store.RelayState;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A reader's connection to the state of a source, which may run on another host. */
public final class RelayConnection implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  final StoreAddress address;
  final StateStore store;

  private RelayConnection(StoreAddress address, StateStore store) {
    this.address = address;
    this.store = store;
  }

  /** Waits a few seconds for the source to run. */
  public static RelayConnection open(StoreAddress address) {
    StateStore store = poll(address, address::find).orElseThrow(() -> waiting(address, ""));
    RelayConnection connection = new RelayConnection(address, store);
    try {
      var unused =
          connection.await(() -> Optional.of(store).filter(any -> connection.isSourceRunning()));
      return connection;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  public StateStore store() {
    return store;
  }

  /** Starts a reader's log anew, for these tables or with null for all. */
  public RelayState subscribe(String reader, @Nullable Set<Long> tables, long limitBytes) {
    return awaitGrant(store.relayLog(store.relayLogs().replace(reader, tables, limitBytes)));
  }

  @Override
  public void close() {
    store.close();
  }

  boolean isSourceRunning() {
    return store.relayLogs().areWritten();
  }

  RelayState awaitGrant(RelayLog log) {
    RelaySignal.toWriter(address.source()).send();
    return await(() -> log.state().filter(RelayState::granted));
  }

  private <T> T await(Supplier<Optional<T>> attempt) {
    return poll(address, attempt).orElseThrow(() -> waiting(address, stateOfSource()));
  }

  private String stateOfSource() {
    return !store.lease().isHeld()
        ? ", which no host runs"
        : store.savedStatus().read().stream()
            .filter(line -> line.kind().equals("source"))
            .map(line -> ", which is " + (line.state().equals("running") ? "busy" : line.state()))
            .findAny()
            .orElse("");
  }

  private static <T> Optional<T> poll(StoreAddress address, Supplier<Optional<T>> attempt) {
    IntervalTimer patience = new IntervalTimer(PATIENCE, HostClock.SYSTEM);
    RelaySignal signal = RelaySignal.toReaders(address.source());
    Optional<T> found = attempt.get();
    for (long seen = 0; found.isEmpty() && !patience.isDue(); found = attempt.get()) {
      seen = signal.await(seen, RelaySignal.POLL);
    }
    return found;
  }

  private static Fault waiting(StoreAddress address, String state) {
    return Fault.outage(
        "It waits for source " + address.source() + state + ".",
        "It goes on when that source does. `pgreflex status` shows why it does not.");
  }
}
