package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.definition.ConfigExport;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionEditor;
import io.pgreflex.host.definition.DefinitionList;
import io.pgreflex.host.definition.DefinitionMerger;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.definition.StoredDefinition;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.host.run.Host;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore;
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
  private final Supplier<HostConfig> config;
  private final Supplier<Optional<Host>> host;
  private final List<String> handlers;

  /** For a command, which reaches running hosts through the state store. */
  public Admin(HostConfig config) {
    this(() -> config, Optional::empty, List.of());
  }

  public Admin(Host host) {
    this(host::config, () -> Optional.of(host), List.of());
  }

  public Admin(
      Supplier<HostConfig> blueprint, Supplier<Optional<Host>> host, List<String> handlers) {
    this.handlers = handlers;
    this.config = blueprint;
    this.host = host;
  }

  /** The file's definitions and the stored ones, as they are now. */
  public HostConfig config() {
    return config.get();
  }

  /** The host of this process, if one runs. */
  public Optional<Host> host() {
    return host.get();
  }

  /** What the host of this process is doing, from memory. */
  public HostMonitor monitor() {
    return host().orElseThrow(() -> Fault.outage("No host is running here yet.")).monitor();
  }

  /** Connections, then sources, queries and reactions. */
  public List<DefinitionView> entries() {
    return DefinitionList.of(config());
  }

  public Optional<DefinitionView> find(DefinitionCategory category, String id) {
    return entries(category).stream().filter(entry -> entry.id().equals(id)).findAny();
  }

  public List<DefinitionView> entries(DefinitionCategory category) {
    return entries().stream().filter(entry -> entry.category() == category).toList();
  }

  public DefinitionView entry(DefinitionCategory category, String id) {
    return find(category, id)
        .orElseThrow(
            () ->
                EntryControl.unknown(
                    category.toString(), id, entries(category).stream().map(DefinitionView::id)));
  }

  /** Stores and starts all of them, or none. */
  public void create(List<Definition> definitions) {
    new DefinitionEditor(config()).create(definitions);
    host().ifPresent(Host::refresh);
  }

  /** Replaces all of its keys. A secret that is given as it was shown is kept. */
  public void change(Definition definition) {
    new DefinitionEditor(config()).change(definition);
    host().ifPresent(Host::refresh);
  }

  /**
   * @param dropSlot whether a source's slot, publications and state go too
   * @return what happened, in sentences
   */
  public List<String> delete(DefinitionCategory category, String id, boolean dropSlot) {
    HostConfig before = config();
    new DefinitionEditor(before).delete(category, id);
    host().ifPresent(Host::refresh);
    List<String> report = DefinitionCleanup.of(before, category, id, dropSlot);
    host().ifPresent(Host::lookForOrphans);
    return report;
  }

  /** The file and the stored definitions as one config, with variables in place of secrets. */
  public String export() {
    return ConfigExport.of(config());
  }

  /** What the doctor would find wrong with a reaction, once it is created with these. */
  public List<Doctor.Diagnosis> examine(String reaction, List<Definition> definitions) {
    HostConfig now = config();
    return Doctor.examineReaction(
        new DefinitionEditor(now).trial(items(now), definitions), reaction);
  }

  /** Reads a source without storing it. */
  public HostConfig.ConfiguredSource trial(Definition source) {
    return additions().trial(source);
  }

  /**
   * @param keys those of a connection, or only {@code connection} with the name of one or of a
   *     source
   */
  public ConnectionSettings connection(Map<String, Object> keys) {
    return additions().connection(new Definition(DefinitionCategory.CONNECTION, "settings", keys));
  }

  /** The names that a reaction of kind handler may give. */
  public List<String> handlers() {
    return handlers;
  }

  /** The files that a reaction of kind script may name. */
  public List<String> scripts() {
    return config().input().confinement().scripts();
  }

  public List<HostStatus.Row> status() {
    return HostStatus.of(config());
  }

  /** The entries that have left the config, and whose saved state is kept. */
  public List<Orphan> orphans() {
    return OrphanSearch.of(config());
  }

  /**
   * Removes an orphan, and returns whether the operator agreed.
   *
   * @param dsn a way into its database, if the config no longer names that server
   */
  public boolean forget(String id, @Nullable String dsn, Confirmation confirmation) {
    ConnectionSettings given = dsn == null ? null : ConnectionSettings.of(dsn);
    boolean agreed = new OrphanRemoval(config().requireStored(), given).run(id, confirmation);
    host().ifPresent(Host::lookForOrphans);
    return agreed;
  }

  public List<Doctor.Diagnosis> doctor() {
    return Doctor.examine(config());
  }

  /**
   * @param id that of a source, a query or a reaction
   */
  public List<String> setPaused(String id, boolean paused) {
    return new EntryControl(config()).setPaused(id, paused);
  }

  public List<String> resync(@Nullable String source) {
    return new EntryControl(config()).resync(source);
  }

  public List<String> startAfresh(String reaction) {
    return new EntryControl(config()).startAfresh(reaction);
  }

  public List<String> acknowledge(String reaction) {
    return new EntryControl(config()).acknowledge(reaction);
  }

  public ReplicationAdmin replication(@Nullable String source) {
    return new ReplicationAdmin(config(), source);
  }

  public DeadLetterAdmin letters(List<Long> ids, @Nullable String owner, @Nullable String source) {
    return new DeadLetterAdmin(config(), ids, owner, source);
  }

  private DefinitionMerger additions() {
    HostConfig now = config();
    return new DefinitionMerger(now, items(now));
  }

  private static List<DefinitionStore.Item> items(HostConfig config) {
    return config.storedDefinitions().stream().map(StoredDefinition::item).toList();
  }
}
