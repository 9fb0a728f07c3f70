package io.pgreflex.reaction.valkey;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.template.BoundSql;
import io.pgreflex.template.TemplateException;
import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Changes the entries in the order of the events. One whose value cannot be had is deleted. */
final class CacheSink extends ValkeySink {
  // What the generated trigger sends when it cannot name the rows.
  private static final String EVERYTHING = "TRUNCATE";
  private static final int LOOKUPS_AT_ONCE = 256;

  /** An entry that waits for its value from the database. */
  private record Wanted(int index, String key, BoundSql query) {}

  private final CacheEntries entries;
  private final CacheLookups.@Nullable Open lookups;
  private final Predicate<Relation> follows;
  private final Deque<Wanted> wanted = new ArrayDeque<>();
  private final KeyHolders holders = new KeyHolders();

  CacheSink(
      ValkeyServer.Connection link,
      CheckpointOwner owner,
      CacheEntries entries,
      @Nullable CacheLookups lookups,
      Predicate<Relation> follows) {
    super(link, owner, entries.prefix());
    this.entries = entries;
    this.lookups = lookups == null ? null : lookups.open();
    this.follows = follows;
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    // A long copy has no commit, and a full server evicts the keys that were used least recently.
    link.add(readCount());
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
    link.flush();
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
    if (concernsEverything(event)) {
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
        wanted.add(new Wanted(index, key, query));
      }
      if (wanted.size() == LOOKUPS_AT_ONCE) {
        lookUp();
      }
    } catch (TemplateException e) {
      put(key, null);
      throw e;
    }
  }

  private void clear() {
    holders.clear();
    entries.clear(link);
    if (lookups != null) {
      link.flush();
      lookups.refill((key, value) -> link.add(entries.put(key, value)));
    }
  }

  private void put(String key, @Nullable String value) throws Rejection {
    lookUp();
    link.add(entries.put(key, value));
  }

  private void finish() throws Rejection {
    lookUp();
    link.flush();
  }

  private void lookUp() throws Rejection {
    if (lookups == null || wanted.isEmpty()) {
      return;
    }
    try {
      lookups.ask(
          wanted.stream().map(Wanted::query).toList(),
          value -> link.add(entries.put(wanted.removeFirst().key(), value)));
    } catch (Fault e) {
      Wanted failed = wanted.peekFirst();
      wanted.clear();
      if (!Rejection.mayExplain(e) || failed == null) {
        throw e;
      }
      link.add(entries.put(failed.key(), null));
      link.flush();
      throw Rejection.of(failed.index(), e);
    }
  }

  private static boolean concernsEverything(Event event) {
    return event.operation() == Operation.TRUNCATE
        || (event.relation().isMessage()
            && EVERYTHING.equals(requireNonNull(event.after()).text(MessageEvents.BODY)));
  }
}
