package io.pgreflex.reaction.valkey;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.template.BoundSql;
import io.pgreflex.template.TemplateException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies events to a cache in order. An entry whose value cannot be computed is deleted. */
final class CacheSink extends ValkeySink {
  // The body that the generated trigger sends when it cannot name the rows.
  private static final String EVERYTHING = "TRUNCATE";
  private static final int LOOKUPS_AT_ONCE = 256;

  /** An entry that waits for its value from the database. */
  private record PendingLookup(int index, String key, BoundSql query) {}

  private final CacheEntries entries;
  private final @Nullable CacheLookups lookups;
  private final Predicate<Relation> follows;
  private final Deque<PendingLookup> pending = new ArrayDeque<>();
  private final KeyHolders holders = new KeyHolders();

  CacheSink(
      ValkeyServer.Connection valkey,
      CheckpointOwner owner,
      CacheEntries entries,
      @Nullable Supplier<CacheLookups> lookups,
      Predicate<Relation> follows) {
    super(valkey, owner, entries.prefix());
    this.entries = entries;
    this.lookups = lookups == null ? null : lookups.get();
    this.follows = follows;
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    // Reading the count keeps it from LRU eviction during a long copy, which has no commit.
    valkey.add(readCount());
    for (int i = 0; i < events.size(); i++) {
      try {
        if (follows.test(events.get(i).relation())) {
          apply(i, events.get(i));
        }
      } catch (TemplateException e) {
        finish();
        throw Rejection.passOver(i, e.getMessage());
      }
    }
    finish();
  }

  @Override
  public boolean repair() {
    clear();
    valkey.flush();
    return true;
  }

  @Override
  public void close() {
    super.close();
    if (lookups != null) {
      lookups.close();
    }
  }

  private void apply(int index, Event event) throws Rejection {
    if (clearsAll(event)) {
      finish();
      clear();
      return;
    }
    String key = entries.keyOf(event);
    if (event.after() == null && holders.isTakenOver(key, event)) {
      return;
    }
    try {
      Optional<String> former = entries.formerKeyOf(event, key);
      if (former.isPresent() && !holders.isTakenOver(former.get(), event)) {
        put(former.get(), null);
      }
      holders.take(key, event);
      BoundSql query = lookups == null || event.after() == null ? null : lookups.bind(event);
      if (query == null) {
        put(key, entries.valueOf(event));
      } else {
        pending.add(new PendingLookup(index, key, query));
      }
      if (pending.size() == LOOKUPS_AT_ONCE) {
        lookUp();
      }
    } catch (TemplateException e) {
      put(key, null);
      throw e;
    }
  }

  private void clear() {
    holders.clear();
    entries.clear(valkey);
    if (lookups != null) {
      valkey.flush();
      lookups.refill((key, value) -> valkey.add(entries.put(key, value)));
    }
  }

  private void put(String key, @Nullable String value) throws Rejection {
    lookUp();
    valkey.add(entries.put(key, value));
  }

  private void finish() throws Rejection {
    lookUp();
    valkey.flush();
  }

  private void lookUp() throws Rejection {
    if (lookups == null || pending.isEmpty()) {
      return;
    }
    try {
      lookups.ask(
          pending.stream().map(PendingLookup::query).toList(),
          value -> valkey.add(entries.put(pending.removeFirst().key(), value)));
    } catch (Fault e) {
      PendingLookup failed = pending.peekFirst();
      pending.clear();
      if (!Rejection.mayExplain(e) || failed == null) {
        throw e;
      }
      valkey.add(entries.put(failed.key(), null));
      valkey.flush();
      throw Rejection.of(failed.index(), e);
    }
  }

  private static boolean clearsAll(Event event) {
    return event.operation() == Operation.TRUNCATE
        || (event.relation().isMessage()
            && EVERYTHING.equals(requireNonNull(event.after()).text(MessageEvents.BODY)));
  }
}
