package io.pgreflex.host.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfigInput;
import io.pgreflex.host.config.ConfigSchema;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.host.config.ReactionChoice;
import io.pgreflex.host.definition.ConfigExport;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionEditor;
import io.pgreflex.host.definition.DefinitionList;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.definition.FileOnlyKeys;
import io.pgreflex.host.generate.CodeGenerator;
import io.pgreflex.host.generate.DatabaseSurvey;
import io.pgreflex.host.generate.SourcePreview;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import io.pgreflex.host.run.Host;
import io.pgreflex.postgres.ConnectionSettings;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * All that an operator can see and do, for the API, the console and the commands. Its methods may
 * wait for a database, and refuse with a {@link Fault}.
 */
public final class Admin {
  private static final Logger LOG = Logger.getLogger(Admin.class);

  private final Supplier<Optional<Host>> host;
  private final Supplier<EffectiveConfig> withoutHost;
  private final List<String> handlers;

  /** For the file alone, without its stored definitions. */
  public Admin(HostConfig file) {
    this(() -> file, Optional::empty, List.of());
  }

  public Admin(Host host) {
    this(host.effectiveConfig()::file, () -> Optional.of(host), List.of());
  }

  /** For a process whose host comes and goes. While it has none, only the file is known. */
  public Admin(Supplier<HostConfig> file, Supplier<Optional<Host>> host, List<String> handlers) {
    this.handlers = handlers;
    this.host = host;
    this.withoutHost = () -> EffectiveConfig.of(file.get());
  }

  private Admin(EffectiveConfig config) {
    this.handlers = List.of();
    this.host = Optional::empty;
    this.withoutHost = () -> config;
  }

  /**
   * For a command, which reaches running hosts through the state store. It fails if the stored
   * definitions cannot be read.
   */
  public static Admin requireStored(HostConfig file) {
    return new Admin(EffectiveConfig.read(file));
  }

  /** The same, but it only warns if they cannot be read. */
  public static Admin withStored(HostConfig file) {
    try {
      return requireStored(file);
    } catch (Fault e) {
      LOG.warnf("Any definitions made through the API are left out. %s", e.problem());
      return new Admin(file);
    }
  }

  /** Loads a file into a table, which needs no config. See {@link FileLoad#FileLoad}. */
  public static FileLoad fileLoad(@Nullable String dsn, String table, Map<String, String> options) {
    return new FileLoad(dsn, table, options);
  }

  /** Writes code for a config's sources, which works before the rest of the config is valid. */
  public static CodeGenerator generator(Path config, Map<String, String> environment) {
    return new CodeGenerator(config, environment);
  }

  /** The file's definitions and the stored ones, as they are now. */
  public HostConfig config() {
    return effective().merged();
  }

  /** Starts to track the console's sessions, in the database that the config's hosts share. */
  public ConsoleSessions trackSessions() {
    return new ConsoleSessions(() -> effective().home().database());
  }

  /** The host of this process, if one runs. */
  public Optional<Host> host() {
    return host.get();
  }

  /** The live figures of this process's host. */
  public HostMonitor monitor() {
    return host().orElseThrow(() -> Fault.outage("No host is running here yet.")).monitor();
  }

  /** Connections, then sources, queries and reactions. */
  public List<DefinitionView> entries() {
    return DefinitionList.of(effective());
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
                EntryIds.unknown(
                    category.toString(), id, entries(category).stream().map(DefinitionView::id)));
  }

  /** Stores and starts all of them, or none. */
  public void create(List<Definition> definitions) {
    editor().create(definitions);
    host().ifPresent(Host::refresh);
  }

  /** Replaces all of a definition's keys. A secret that is given as it was shown is kept. */
  public void change(Definition definition) {
    editor().change(definition);
    host().ifPresent(Host::refresh);
  }

  /**
   * @param dropSlot whether a source's slot, publications and state go too
   * @return what happened, in sentences
   */
  public List<String> delete(DefinitionCategory category, String id, boolean dropSlot) {
    EffectiveConfig before = effective();
    new DefinitionEditor(before).delete(category, id);
    host().ifPresent(Host::refresh);
    List<String> report = DefinitionCleanup.run(before, category, id, dropSlot);
    host().ifPresent(Host::lookForOrphans);
    return report;
  }

  /** The file and the stored definitions as one config, with variables in place of secrets. */
  public String export() {
    return ConfigExport.of(effective());
  }

  /** Checks a reaction as if these definitions, its own among them, had been created. */
  public SourcePreview preview(String reaction, List<Definition> definitions) {
    return new SourcePreview(Doctor.examineReaction(editor().preview(definitions), reaction), "");
  }

  /** Checks a source of kind postgres against its database, without storing it. */
  public SourcePreview preview(Definition source) {
    return SourcePreview.of(editor().readSource(source));
  }

  /** Takes the keys of a connection, or only {@code connection} to name one or a source. */
  public DatabaseSurvey survey(Map<String, Object> connection) {
    return DatabaseSurvey.of(editor().readConnection(connection));
  }

  /** The columns of a table that {@link #survey} has listed. */
  public List<DatabaseSurvey.Attribute> columns(Map<String, Object> connection, String table) {
    return DatabaseSurvey.columns(editor().readConnection(connection), table);
  }

  /** The plan of each query, as a paragraph. */
  public List<String> explain() {
    return QueryPlans.explain(config());
  }

  /** The names that a reaction of kind handler may give. */
  public List<String> handlers() {
    return handlers;
  }

  /** The kinds of reaction that the console's form offers. */
  public List<ReactionChoice> reactionChoices() {
    return ReactionChoice.all();
  }

  /** Adds the user's own kinds to the published JSON Schema. */
  public static ObjectNode schema(ObjectNode published) {
    return ConfigSchema.complete(published);
  }

  /** The files that a reaction of kind script may name. */
  public List<String> scripts() {
    ConfigInput input = config().input();
    return new FileOnlyKeys(input.folder(), input.environment()).scripts();
  }

  public List<StatusRow> status() {
    return HostStatus.of(effective());
  }

  /** The entries that have left the config, and whose saved state is kept. */
  public List<Orphan> orphans() {
    return OrphanSearch.of(effective());
  }

  /**
   * Removes an orphan, and returns whether the operator agreed.
   *
   * @param dsn a way into its database, if the config no longer names that server
   */
  public boolean forget(String id, @Nullable String dsn, Confirmation confirmation) {
    ConnectionSettings given = dsn == null ? null : ConnectionSettings.of(dsn);

    boolean agreed =
        new OrphanRemoval(EffectiveConfig.read(effective().file()), given).run(id, confirmation);
    host().ifPresent(Host::lookForOrphans);
    return agreed;
  }

  public List<Diagnosis> doctor() {
    return Doctor.examine(effective());
  }

  /** Pauses or resumes a source, a query or a reaction. */
  public List<String> setPaused(String id, boolean paused) {
    return new EntryControl(config()).setPaused(id, paused);
  }

  public List<String> resync(@Nullable String source) {
    return new EntryControl(config()).resync(source);
  }

  /** Deletes a reaction's saved state. Empty if the operator did not agree. */
  public Optional<List<String>> startAfresh(String reaction, Confirmation confirmation) {
    return new EntryControl(config()).startAfresh(reaction, confirmation);
  }

  /** A reaction's backfills of the named tables and queries, or of all if none is named. */
  public BackfillAdmin backfills(String reaction, List<String> tables) {
    return new BackfillAdmin(config(), reaction, tables);
  }

  /** The verification of one reaction with the queries that it follows, or of all entries. */
  public VerifyAdmin verification(@Nullable String reaction) {
    return new VerifyAdmin(config(), reaction);
  }

  /** Removes the mark that a reaction has missed changes. */
  public List<String> acknowledge(String reaction) {
    return new EntryControl(config()).acknowledge(reaction);
  }

  public ReplicationAdmin replication(@Nullable String source) {
    return new ReplicationAdmin(config(), source);
  }

  /** The slots and publications in the database of a source that is not yet stored. */
  public ReplicationAdmin replicationOf(Definition source) {
    return new ReplicationAdmin(config(), editor().readSource(source));
  }

  /** Delivers the outbox events of a time span to one reaction again. */
  public List<String> replayOutbox(String reaction, Instant since, Instant until) {
    return OutboxReplay.run(config(), reaction, since, until);
  }

  /** Removes what pgreflex made for one source, or all. Returns whether the operator agreed. */
  public boolean teardown(@Nullable String source, Confirmation confirmation) {
    return Teardown.run(effective(), source, confirmation);
  }

  public DeadLetterAdmin letters(List<Long> ids, @Nullable String owner, @Nullable String source) {
    return new DeadLetterAdmin(effective(), ids, owner, source);
  }

  private DefinitionEditor editor() {
    return new DefinitionEditor(effective());
  }

  private EffectiveConfig effective() {
    return host().map(Host::effectiveConfig).orElseGet(withoutHost);
  }
}
