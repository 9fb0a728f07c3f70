package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.definition.DefinitionMerger;
import io.pgreflex.host.definition.StoredDefinition;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.yaml.ConfigFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A config that was found right, with its sources and reactions built and nothing connected.
 *
 * @param state where state is kept, or null for each source's own database
 * @param errorHandler the id of the reaction that is told of dead letters, unless a reaction names
 *     its own
 * @param storedDefinitions what is stored, besides what the file defines
 * @param renames by each id that has {@code renamedFrom}, its value
 */
public record HostConfig(
    String host,
    int port,
    String logLevel,
    boolean logsJson,
    @Nullable ConnectionSettings state,
    @Nullable String errorHandler,
    List<ConfiguredSource> sources,
    List<QuerySettings> queries,
    List<ConfiguredReaction> reactions,
    ConfigInput input,
    List<StoredDefinition> storedDefinitions,
    Map<String, String> renames) {
  /** The name of a config that has neither an id nor a source. */
  public static final String NAMELESS = "default";

  private static final Logger LOG = Logger.getLogger(HostConfig.class);

  /** A source, with the database that keeps its state unless the config names one for all. */
  public record ConfiguredSource(
      String id, SourceSettings settings, Source source, @Nullable ConnectionSettings database) {
    /** Not for a shared source, which has no database of its own. */
    public ConnectionSettings connection() {
      return requireNonNull(database);
    }

    /** The same source, as it is read under the id that it had before a rename. */
    ConfiguredSource as(String firstId) {
      return firstId.equals(id) || shared() != null
          ? this
          : new ConfiguredSource(firstId, settings, settings.create(firstId), database);
    }

    /** The source, if all hosts read it at once. */
    public @Nullable SharedSource shared() {
      return source instanceof SharedSource shared ? shared : null;
    }

    /** Whether it gives the changes of tables, through a slot, rather than messages. */
    boolean hasTables() {
      return settings instanceof PostgresSourceSettings;
    }
  }

  /** A reaction, with what it follows. */
  public record ConfiguredReaction(
      ReactionOptions options, ReactionSettings settings, Reaction reaction) {
    /** Its settings, or in a workflow's place those of the code that it calls. */
    public Stream<ReactionSettings> code() {
      return settings instanceof WorkflowSettings workflow ? workflow.code() : Stream.of(settings);
    }
  }

  public List<ReactionSettings> code() {
    return reactions.stream().flatMap(ConfiguredReaction::code).toList();
  }

  /**
   * @param beans finds the user's handler by its name, once the host is running
   * @throws Fault of kind CONFIG, with all the mistakes in the file
   */
  public static HostConfig load(
      Path file, Map<String, String> environment, Function<String, Object> beans) {
    return ConfigFile.read(
        file, environment, top -> new ConfigReader(new EntryIds(), beans).config(top, environment));
  }

  /** With the definitions that were made through the API, or a warning if they cannot be read. */
  public HostConfig withStored() {
    try {
      return requireStored();
    } catch (Fault e) {
      LOG.warnf("Any definitions made through the API are left out. %s", e.problem());
      return this;
    }
  }

  /** The same, but it fails if they cannot be read. */
  public HostConfig requireStored() {
    try (DefinitionStore definitionStore = home().map(DefinitionStore::new).orElse(null)) {
      return definitionStore == null ? this : with(definitionStore.read());
    }
  }

  /**
   * Those of its sources, queries, reactions and workflows, and of any stored one that is wrong.
   */
  public Set<String> ids() {
    return Stream.of(
            sources.stream().map(source -> PlanIds.ownerOf(source.id)),
            queries.stream().map(QuerySettings::id),
            reactions.stream().map(reaction -> reaction.options.id()),
            storedDefinitions.stream().map(StoredDefinition::id))
        .flatMap(ids -> ids)
        .collect(Collectors.toSet());
  }

  private String formerId(String id) {
    return renames.getOrDefault(id, id);
  }

  /** Where the stored definitions are kept. */
  public Optional<DefinitionStore.Home> home() {
    return Stream.concat(
            Stream.of(state), fileOnly().sources.stream().map(ConfiguredSource::database))
        .filter(Objects::nonNull)
        .findFirst()
        .map(database -> new DefinitionStore.Home(database, names()));
  }

  /** What tells it from other configs in the same database, where no two sources share an id. */
  public List<String> names() {
    List<String> names =
        Stream.concat(
                Stream.ofNullable(input.id()),
                fileOnly().sources.stream().map(ConfiguredSource::id))
            .flatMap(id -> Stream.of(id, PlanIds.renamed(id, this::formerId)))
            .distinct()
            .toList();
    return names.isEmpty() ? List.of(NAMELESS) : names;
  }

  /** The file's definitions with these, in place of any stored ones that it had. */
  public HostConfig with(List<DefinitionStore.Item> stored) {
    return stored.isEmpty() && storedDefinitions.isEmpty()
        ? this
        : new DefinitionMerger(this, stored).config();
  }

  public HostConfig with(
      List<ConfiguredSource> sources,
      List<QuerySettings> queries,
      List<ConfiguredReaction> reactions,
      List<StoredDefinition> additions) {
    Map<String, String> stillRenamed = new HashMap<>(renames);
    this.storedDefinitions.stream()
        .filter(old -> !old.overridden())
        .forEach(old -> stillRenamed.remove(old.id()));
    for (StoredDefinition storedDefinition : additions) {
      String old = storedDefinition.shown().text("renamedFrom");
      if (old != null && !storedDefinition.overridden() && storedDefinition.problem() == null) {
        stillRenamed.put(storedDefinition.id(), old);
      }
    }
    return new HostConfig(
        host,
        port,
        logLevel,
        logsJson,
        state,
        errorHandler,
        sources,
        queries,
        reactions,
        input,
        additions,
        stillRenamed);
  }

  public HostConfig fileOnly() {
    return with(
        sources.stream().filter(source -> stored(source.id).isEmpty()).toList(),
        queries.stream().filter(query -> stored(query.id()).isEmpty()).toList(),
        reactions.stream().filter(each -> stored(each.options.id()).isEmpty()).toList(),
        List.of());
  }

  public Optional<StoredDefinition> storedDefinition(String id) {
    return storedDefinitions.stream()
        .filter(storedDefinition -> storedDefinition.id().equals(id))
        .findAny();
  }

  /** Empty if it is the file that defines this id. */
  public Optional<StoredDefinition> stored(String id) {
    return storedDefinition(id).filter(storedDefinition -> !storedDefinition.overridden());
  }
}
