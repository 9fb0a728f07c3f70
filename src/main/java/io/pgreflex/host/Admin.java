package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.monitor.Monitor;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.Shelf;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that an operator can see and do, for the API, the console and the commands. Its methods may
 * wait for a database, and refuse with a {@link Fault}.
 */
public final class Admin {
  private final Supplier<Blueprint> blueprint;
  private final Supplier<Optional<Host>> host;

  /** For a command, which reaches running hosts through the state store. */
  public Admin(Blueprint blueprint) {
    this(() -> blueprint, Optional::empty);
  }

  public Admin(Host host) {
    this(host::blueprint, () -> Optional.of(host));
  }

  Admin(Supplier<Blueprint> blueprint, Supplier<Optional<Host>> host) {
    this.blueprint = blueprint;
    this.host = host;
  }

  /** The file's definitions and the stored ones, as they are now. */
  public Blueprint blueprint() {
    return blueprint.get();
  }

  /** The host of this process, if one runs. */
  public Optional<Host> host() {
    return host.get();
  }

  /** What the host of this process is doing, from memory. */
  public Monitor monitor() {
    return host().orElseThrow(() -> Fault.outage("No host is running here yet.")).monitor();
  }

  /** Connections, then sources, queries and reactions. */
  public List<Entry> entries() {
    return Inventory.of(blueprint());
  }

  public Optional<Entry> find(Category category, String id) {
    return entries(category).stream().filter(entry -> entry.id().equals(id)).findAny();
  }

  public List<Entry> entries(Category category) {
    return entries().stream().filter(entry -> entry.category() == category).toList();
  }

  public Entry entry(Category category, String id) {
    return find(category, id)
        .orElseThrow(
            () ->
                Operator.unknown(
                    category.toString(), id, entries(category).stream().map(Entry::id)));
  }

  /** Stores and starts all of them, or none. */
  public void create(List<Definition> definitions) {
    new Editor(blueprint()).create(definitions);
    host().ifPresent(Host::refresh);
  }

  /** Replaces all of its keys. A secret that is given as it was shown is kept. */
  public void change(Definition definition) {
    new Editor(blueprint()).change(definition);
    host().ifPresent(Host::refresh);
  }

  /**
   * @param dropSlot whether a source's slot, publications and state go too
   * @return what happened, in sentences
   */
  public List<String> delete(Category category, String id, boolean dropSlot) {
    Blueprint before = blueprint();
    new Editor(before).delete(category, id);
    host().ifPresent(Host::refresh);
    List<String> report = Aftermath.of(before, category, id, dropSlot);
    host().ifPresent(Host::lookForOrphans);
    return report;
  }

  /** The file and the stored definitions as one config, with variables in place of secrets. */
  public String export() {
    return Export.of(blueprint());
  }

  /** What the doctor would find wrong with a reaction, once it is created with these. */
  public List<Doctor.Diagnosis> examine(String reaction, List<Definition> definitions) {
    Blueprint now = blueprint();
    return Doctor.examineReaction(new Editor(now).trial(items(now), definitions), reaction);
  }

  /** Reads a source without storing it. */
  public Blueprint.Origin trial(Definition source) {
    return additions().trial(source);
  }

  /**
   * @param keys those of a connection, or only {@code connection} with the name of one or of a
   *     source
   */
  public ConnectionSettings connection(Map<String, Object> keys) {
    return additions().connection(new Definition(Category.CONNECTION, "settings", keys));
  }

  /** The names that a reaction of kind handler may give. */
  public List<String> handlers() {
    return Handlers.names();
  }

  /** The files that a reaction of kind script may name. */
  public List<String> scripts() {
    return blueprint().basis().confinement().scripts();
  }

  public List<Status.Row> status() {
    return Status.of(blueprint());
  }

  /** The entries that have left the config, and whose saved state is kept. */
  public List<Orphan> orphans() {
    return OrphanSearch.of(blueprint());
  }

  /**
   * Removes an orphan, and returns whether the operator agreed.
   *
   * @param dsn a way into its database, if the config no longer names that server
   */
  public boolean forget(String id, @Nullable String dsn, Consent consent) {
    ConnectionSettings given = dsn == null ? null : ConnectionSettings.of(dsn);
    boolean agreed = new Forget(blueprint().requireStored(), given).run(id, consent);
    host().ifPresent(Host::lookForOrphans);
    return agreed;
  }

  public List<Doctor.Diagnosis> doctor() {
    return Doctor.examine(blueprint());
  }

  /**
   * @param id that of a source, a query or a reaction
   */
  public List<String> setPaused(String id, boolean paused) {
    return new Operator(blueprint()).setPaused(id, paused);
  }

  public List<String> resync(@Nullable String source) {
    return new Operator(blueprint()).resync(source);
  }

  public List<String> startAfresh(String reaction) {
    return new Operator(blueprint()).startAfresh(reaction);
  }

  public List<String> acknowledge(String reaction) {
    return new Operator(blueprint()).acknowledge(reaction);
  }

  public Replicated replicated(@Nullable String source) {
    return new Replicated(blueprint(), source);
  }

  public Letters letters(List<Long> ids, @Nullable String owner, @Nullable String source) {
    return new Letters(blueprint(), ids, owner, source);
  }

  private Additions additions() {
    Blueprint now = blueprint();
    return new Additions(now, items(now));
  }

  private static List<Shelf.Item> items(Blueprint blueprint) {
    return blueprint.additions().stream().map(Addition::item).toList();
  }
}
