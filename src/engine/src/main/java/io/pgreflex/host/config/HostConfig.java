package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.yaml.ConfigFile;
import io.pgreflex.yaml.ConfigSection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A validated config, with its sources and reactions built and nothing connected.
 *
 * @param otlpEndpoint where the stock host sends its traces
 * @param state where state is kept, or null for each source's own database
 * @param errorHandler the id of the reaction that is told of dead letters, unless a reaction names
 *     its own
 * @param reservedIds further ids whose saved state must not count as orphaned
 * @param renames the old id of each entry that has {@code renamedFrom}, by its new id
 */
public record HostConfig(
    String host,
    int port,
    String logLevel,
    boolean logsJson,
    @Nullable String otlpEndpoint,
    @Nullable ConnectionSettings state,
    @Nullable String errorHandler,
    List<ConfiguredSource> sources,
    List<QuerySettings> queries,
    List<ConfiguredReaction> reactions,
    ConfigInput input,
    List<String> reservedIds,
    Map<String, String> renames) {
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
  }

  /** A reaction, with what it follows. */
  public record ConfiguredReaction(
      ReactionOptions options, ReactionSettings settings, Reaction reaction) {}

  /**
   * @param beans finds the user's handler by its name, once the host is running
   * @throws Fault of kind CONFIG, with all the mistakes in the file
   */
  public static HostConfig load(
      Path file, Map<String, String> environment, Function<String, Object> beans) {
    return ConfigFile.read(
        file, environment, top -> new ConfigReader(new EntryIds(), beans).config(top, environment));
  }

  /** The same with an application's methods, for which there need be no file. */
  public static HostConfig load(
      @Nullable Path file,
      Map<String, String> environment,
      Function<String, Object> beans,
      MethodEntries methods) {
    Function<ConfigSection, @Nullable HostConfig> reader =
        top -> {
          String name = methods.addTo(top) ? methods.application() : null;
          return new ConfigReader(new EntryIds(), beans)
              .namedByDefault(name)
              .config(top, environment);
        };
    return file == null
        ? ConfigFile.readEmpty("@OnChange", environment, reader)
        : ConfigFile.read(file, environment, reader);
  }

  /** Loads a config for a project whose own kinds of reaction are not on this class path. */
  public static HostConfig loadWithoutUnknownReactions(Path file, Map<String, String> environment) {
    ConfigReader reader = new ConfigReader(new EntryIds(), name -> name).skippingUnknownReactions();
    return ConfigFile.read(file, environment, top -> reader.config(top, environment));
  }

  /** The ids of its sources, queries, reactions and workflows, and the reserved ones. */
  public Set<String> ids() {
    return Stream.of(
            sources.stream().map(source -> PlanIds.ownerOf(source.id)),
            queries.stream().map(QuerySettings::id),
            reactions.stream().map(reaction -> reaction.options.id()),
            reservedIds.stream())
        .flatMap(ids -> ids)
        .collect(Collectors.toSet());
  }

  public Optional<ConfiguredSource> source(String id) {
    return sources.stream().filter(source -> source.id.equals(id)).findFirst();
  }

  public Optional<ConfiguredReaction> reaction(@Nullable String id) {
    return reactions.stream().filter(reaction -> reaction.options.id().equals(id)).findFirst();
  }

  /** The same settings with other entries. */
  public HostConfig with(
      List<ConfiguredSource> sources,
      List<QuerySettings> queries,
      List<ConfiguredReaction> reactions,
      List<String> reservedIds,
      Map<String, String> renames) {
    return new HostConfig(
        host,
        port,
        logLevel,
        logsJson,
        otlpEndpoint,
        state,
        errorHandler,
        sources,
        queries,
        reactions,
        input,
        reservedIds,
        renames);
  }
}
