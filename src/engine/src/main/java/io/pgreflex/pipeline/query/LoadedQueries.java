package io.pgreflex.pipeline.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.query.Query;
import io.pgreflex.query.QueryPersistence;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.query.SavedChunks;
import io.pgreflex.query.disk.CacheRoot;
import io.pgreflex.store.SavedQueries;
import io.pgreflex.store.StateStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The queries of one pipeline whose state is loaded. A state outlives its run if it is at its
 * savepoint, and a standby keeps its own up to date, so that the next run need not load it again.
 * One thread at a time uses it.
 */
public final class LoadedQueries implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(LoadedQueries.class);
  private static final Duration MAINTAIN_FOR = Duration.ofMillis(200);

  private record Loaded(long feedNumber, String definition, Query query) {}

  private record Chunks(SavedQueries saved, SavedQueries.Entry entry) implements SavedChunks {
    @Override
    public Optional<ByteBuffer> head(long number, int bytes) {
      return saved.head(entry, number, bytes);
    }

    @Override
    public void forEachAfter(long number, BiConsumer<Long, ByteBuffer> action) {
      saved.load(entry, number, action);
    }
  }

  private final Map<String, Loaded> byId = new HashMap<>();
  // By feed number, the queries that a standby has given up following.
  private final Set<Long> failed = new HashSet<>();

  /** Returns the query in its saved state. It stays the property of this object. */
  public Query load(SavedQueries.Entry entry, @Nullable Integer memoryLimitMb, StateStore store) {
    try {
      Chunks chunks = new Chunks(store.queries(), entry);
      Loaded held = byId.get(entry.id());
      if (held != null
          && held.feedNumber == entry.feedNumber()
          && held.definition.equals(entry.definition())
          && held.query.persistence().follow(chunks)) {
        return held.query;
      }
      discard(entry.id());
      CacheRoot.deleteUnused();
      Query query = Query.restore(entry.id(), entry.definition(), memoryLimitMb);
      byId.put(entry.id(), new Loaded(entry.feedNumber(), entry.definition(), query));
      query.persistence().load(chunks);
      return query;
    } catch (Fault e) {
      discard(entry.id());
      throw QueryFault.blame(entry.id(), e.kind() == Fault.Kind.STALE ? unreadable(e) : e);
    }
  }

  /** Called by a standby from time to time, to apply what the active host has saved. */
  public void follow(List<QuerySettings> configured, StateStore store) {
    Set<String> followed = new HashSet<>();
    for (SavedQueries.Entry entry :
        configured.isEmpty() ? List.<SavedQueries.Entry>of() : store.queries().all()) {
      configured.stream()
          .filter(
              settings -> settings.id().equals(entry.id()) && !failed.contains(entry.feedNumber()))
          .forEach(
              settings -> {
                followed.add(entry.id());
                follow(entry, settings, store);
              });
    }
    retain(followed::contains);
  }

  /** Closes the others. */
  public void retain(Predicate<String> ids) {
    List.copyOf(byId.keySet()).stream()
        .filter(ids.negate())
        .forEach(id -> requireNonNull(byId.remove(id)).query.close());
  }

  /** Frees the memory and the files of those that no run can go on with. */
  public void closeChanged() {
    retain(id -> requireNonNull(byId.get(id)).query.persistence().isAtSavepoint());
  }

  /** Closes one without a last checkpoint. */
  public void discard(String id) {
    Optional.ofNullable(byId.get(id)).ifPresent(held -> held.query.persistence().abandon());
    retain(other -> !other.equals(id));
  }

  @Override
  public void close() {
    retain(any -> false);
  }

  private void follow(SavedQueries.Entry entry, QuerySettings settings, StateStore store) {
    try {
      QueryPersistence state = load(entry, settings.memoryLimitMb(), store).persistence();
      IntervalTimer timer = new IntervalTimer(MAINTAIN_FOR, HostClock.SYSTEM);
      for (boolean more = true; more && !timer.isDue(); ) {
        more = state.maintain(true);
      }
    } catch (Fault e) {
      if (e.code() != FailureCode.NO_ROOM) {
        throw e;
      }
      giveUp(entry, e);
    } catch (QueryFault e) {
      giveUp(entry, e.fault());
    }
  }

  private void giveUp(SavedQueries.Entry entry, Fault cause) {
    discard(entry.id());
    failed.add(entry.feedNumber());
    LOG.warnf(
        "This standby does not follow the state of query %s. %s", entry.id(), cause.getMessage());
  }

  /** Without the saved result, nobody can tell what the followers lack. */
  private static Fault unreadable(Fault cause) {
    return Fault.gap(
        cause.problem(),
        "Run the release that saved it, or give the query a new id to start it afresh.");
  }
}
