package io.pgreflex.reaction.valkey;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.TemplateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the keys with one prefix from going stale. */
final class CacheReaction implements Reaction {
  private final ValkeyServer server;
  private final CacheEntries entries;
  private final @Nullable Supplier<CacheLookups> lookups;
  private final @Nullable String from;
  private final AtomicReference<@Nullable Relation> kept = new AtomicReference<>();

  CacheReaction(
      ValkeyServer server,
      CacheEntries entries,
      @Nullable Supplier<CacheLookups> lookups,
      @Nullable String from) {
    this.server = server;
    this.entries = entries;
    this.lookups = lookups;
    this.from = from;
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    if (from != null && kept.get() == null) {
      throw Fault.config(
          "from names " + from + ", which is not a table that the source tracks.",
          "Write it as schema.table, or leave it out.");
    }
    return server.open(valkey -> new CacheSink(valkey, owner, entries, lookups, this::follows));
  }

  /** Allows only one table or query, since a TRUNCATE of either would clear the keys of both. */
  @Override
  public void check(Relation followed) {
    if (!follows(followed)) {
      return;
    }
    Relation other = kept.compareAndExchange(null, followed);
    if (other != null && !other.isSameTable(followed)) {
      throw Fault.config(
          "Both %s and %s would be kept under %s."
              .formatted(other.label(), followed.label(), entries.prefix()),
          "Choose one with from, and give the other a reaction of its own.");
    }
    entries.check(followed);
  }

  @Override
  public List<Fault> diagnose() {
    List<Fault> faults = new ArrayList<>(server.diagnose());
    try {
      Optional.ofNullable(lookups).map(Supplier::get).ifPresent(CacheLookups::close);
    } catch (Fault e) {
      faults.add(e);
    }
    return faults;
  }

  @Override
  public boolean mirrors() {
    return true;
  }

  @Override
  public boolean takesNetChanges() {
    return true;
  }

  /** Every key that a row passes through must be written or deleted. */
  @Override
  public @Nullable String targetKeyOf(Event event) {
    if (!follows(event.relation())) {
      return null;
    }
    try {
      String key = entries.keyOf(event);
      return event.before() != null && entries.formerKeyOf(event, key).isPresent() ? null : key;
    } catch (TemplateException e) {
      return null;
    }
  }

  @Override
  public boolean backfillsByDefault() {
    return true;
  }

  private boolean follows(Relation relation) {
    return from == null || relation.label().equals(from);
  }
}
