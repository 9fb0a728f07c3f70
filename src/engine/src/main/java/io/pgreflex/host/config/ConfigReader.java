package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.KindSettings;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SharedSourceSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.query.SourceRef;
import io.pgreflex.yaml.ConfigSection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a config into a {@link HostConfig}, and goes on after a mistake so as to find the rest. */
public final class ConfigReader {
  enum LogLevel {
    TRACE,
    DEBUG,
    INFO,
    WARN,
    ERROR,
    OFF
  }

  enum LogFormat {
    TEXT,
    JSON
  }

  // These keys are Drasi's, whose files should run unchanged.
  @JsonIgnoreProperties({
    "apiVersion",
    "autoStart",
    "persistConfig",
    "persistIndex",
    "stateStore",
    "plugins",
    "pluginRegistry",
    "autoInstallPlugins",
    "verifyPlugins",
    "defaultPriorityQueueCapacity",
    "defaultDispatchBufferCapacity"
  })
  record Top(
      @Nullable String id,
      @Nullable String host,
      @Nullable Integer port,
      @Nullable LogLevel logLevel,
      @Nullable LogFormat logFormat,
      @Nullable String otlpEndpoint,
      @Nullable String adminToken,
      @Nullable String secretKey,
      @Nullable ConnectionSettings state,
      @Nullable String errorHandler) {}

  record Kind(String kind) {}

  /** The part of a query that names others, which is checked even if the rest is wrong. */
  record Reads(List<SourceRef> sources) {}

  /** The part of a {@link ReactionOptions} that names others. */
  record Links(List<String> queries, List<String> sources, @Nullable String errorHandler) {}

  private static final int MIN_TOKEN = 16;
  private static final int MIN_KEY = 32;

  private final EntryIds ids;
  private final Function<String, Object> beans;
  private boolean skipsUnknownReactions;
  private @Nullable String defaultName;

  public ConfigReader(EntryIds ids, Function<String, Object> beans) {
    this.ids = ids;
    this.beans = beans;
  }

  ConfigReader skippingUnknownReactions() {
    skipsUnknownReactions = true;
    return this;
  }

  ConfigReader namedByDefault(@Nullable String name) {
    defaultName = name;
    return this;
  }

  HostConfig config(ConfigSection top, Map<String, String> environment) {
    Top keys = requireNonNull(top.bind(Top.class), "all of its keys are optional");
    DrasiKeys.checkAutoStart(top);
    List<ConfigSection> sources = ids.declare(top, "sources", "source");
    List<ConfigSection> queries = ids.declare(top, "queries", "query");
    List<ConfigSection> reactions = ids.declare(top, "reactions", "reaction");
    List<ConfigSection> workflowSections = WorkflowReader.declare(top, ids);
    Stream.of(sources, queries, reactions, workflowSections)
        .flatMap(List::stream)
        .forEach(ids::readRename);
    if (sources.isEmpty() && workflowSections.isEmpty() && !top.has("state")) {
      top.lacks(
          "There is nothing to watch. List a source or a workflow, or give state and add them in the console.",
          "sources",
          "workflows");
    }
    if (keys.port != null && (keys.port < 0 || keys.port > 65_535)) {
      top.report("port must be from 1 to 65535, or 0 for any free one.", "port");
    }
    WorkflowReader workflows = new WorkflowReader(ids, keys.state, beans);
    workflowSections.forEach(workflows::read);
    ids.refer(top, "reaction", keys.errorHandler, "errorHandler");
    workflows.errorHandlers.add(keys.errorHandler);
    checkLinks(reactions, workflows.errorHandlers);
    List<ConfiguredSource> configured = readAll(sources, this::source);
    if (keys.state == null) {
      queries.forEach(ids::checkRenamedSources);
    }
    if (configured.stream().anyMatch(source -> source.settings().hasToken(keys.adminToken))) {
      top.report(
          "adminToken is also the token of a source, whose senders would then be admins. Use two.",
          "adminToken");
    }
    List<QuerySettings> ownQueries = readAll(queries, query -> query(query, configured));
    var ownReactions = readAll(reactions, reaction -> reaction(reaction, configured));
    String adminToken = secret(top, "adminToken", keys.adminToken, MIN_TOKEN);
    String secretKey = secret(top, "secretKey", keys.secretKey, MIN_KEY);
    return new HostConfig(
        requireNonNullElse(keys.host, environment.getOrDefault("PGREFLEX_HOST", "127.0.0.1")),
        requireNonNullElse(keys.port, 8080),
        requireNonNullElse(keys.logLevel, LogLevel.INFO).name(),
        keys.logFormat == LogFormat.JSON,
        otlpEndpoint(top, keys.otlpEndpoint),
        keys.state,
        keys.errorHandler,
        Stream.concat(configured.stream(), workflows.sources.stream()).toList(),
        ownQueries,
        Stream.concat(ownReactions.stream(), workflows.reactions.stream()).toList(),
        new ConfigInput(
            keys.id != null ? keys.id : defaultName,
            top.text(),
            top.folder().path(),
            environment,
            beans,
            adminToken,
            secretKey),
        List.of(),
        ids.renames());
  }

  /** An empty one counts as left out, so that ${NAME:-} makes it optional. */
  private static @Nullable String otlpEndpoint(ConfigSection top, @Nullable String given) {
    String url = requireNonNullElse(given, "").strip();
    if (!url.isEmpty() && !url.matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?")) {
      top.report(
          "otlpEndpoint must be a URL such as http://localhost:4318, with no password or query. Put credentials in OTEL_EXPORTER_OTLP_HEADERS.",
          "otlpEndpoint");
    }
    return url.isEmpty() ? null : url;
  }

  /** An empty secret counts as left out, so that ${NAME:-} makes it optional. */
  private static @Nullable String secret(
      ConfigSection top, String key, @Nullable String given, int length) {
    String value = requireNonNullElse(given, "").strip();
    if (!value.isEmpty() && value.length() < length) {
      top.report(
          "%s must have at least %d characters. `openssl rand -hex 32` makes one."
              .formatted(key, length),
          key);
    }
    return value.isEmpty() ? null : value;
  }

  public @Nullable ConfiguredSource source(ConfigSection section) {
    DrasiKeys.checkSource(section);
    var settings = (SourceSettings) settings(section, Kinds.sources(), "source");
    String id = ids.of(section);
    String oldId = ids.renames().get(id);
    if (settings != null && oldId != null) {
      settings.renameProblem(oldId).ifPresent(problem -> section.report(problem, "renamedFrom"));
    }
    if (settings instanceof SharedSourceSettings && id != null) {
      return section.attempt(() -> new ConfiguredSource(id, settings, settings.create(id), null));
    }
    // Every other kind names its database with the same keys.
    ConnectionSettings database = settings == null ? null : section.bind(ConnectionSettings.class);
    if (settings == null || database == null || id == null) {
      return null;
    }
    return section.attempt(() -> new ConfiguredSource(id, settings, settings.create(id), database));
  }

  public @Nullable QuerySettings query(ConfigSection section, List<ConfiguredSource> configured) {
    DrasiKeys.checkQuery(section);
    List<SourceRef> reads =
        requireNonNull(section.bind(Reads.class), "it has no required key").sources;
    for (int i = 0; i < reads.size(); i++) {
      String id = reads.get(i).sourceId();
      String[] path = {"sources", String.valueOf(i), "sourceId"};
      ids.refer(section, "source", id, path);
      var named = configured.stream().filter(each -> each.id().equals(id)).toList();
      if (named.stream().anyMatch(each -> each.shared() != null)) {
        section.report(
            "A query needs every change in commit order, and the source %s gives each host a part of them. Run the query where the tables are read, and send its results."
                .formatted(id),
            path);
      } else if (named.stream().anyMatch(each -> !each.settings().hasTables())) {
        section.report(
            "A query reads tables, and the source %s gives messages. Let a reaction follow it."
                .formatted(id),
            path);
      }
    }
    return section.bind(QuerySettings.class);
  }

  public @Nullable ConfiguredReaction reaction(
      ConfigSection section, List<ConfiguredSource> configured) {
    ReactionOptions options = section.bind(ReactionOptions.class);
    String kind = skipsUnknownReactions ? section.peek("kind", String.class) : null;
    if (kind != null && !Kinds.reactions().containsKey(kind)) {
      section.acceptOtherKeys();
      return null;
    }
    var settings = (ReactionSettings) settings(section, Kinds.reactions(), "reaction");
    if (options == null || settings == null) {
      return null;
    }
    var context = new ReactionSettings.Context(options, beans);

    var followed =
        configured.stream().filter(source -> options.sources().contains(source.id())).toList();
    for (ConfiguredSource source : followed) {
      var problem = settings.sourceProblem(source.id(), source.settings());
      problem.ifPresent(text -> section.report(text, "sources"));
    }
    ConfiguredReaction reaction =
        section.attempt(() -> new ConfiguredReaction(options, settings, settings.create(context)));
    if (reaction != null
        && options.ignoresOwnWrites()
        && !knowsOwnWrites(reaction.reaction(), followed)) {
      section.report(
          "ignoreOwnWrites needs a reaction that commits with its checkpoint, and follows the tables of a source of kind postgres. Make this one skip the changes that it has made itself, such as by a column that it sets.",
          "ignoreOwnWrites");
    }
    return reaction;
  }

  private static boolean knowsOwnWrites(Reaction reaction, List<ConfiguredSource> followed) {
    return reaction.guarantee() == Reaction.Guarantee.EXACTLY_ONCE
        && followed.stream().anyMatch(source -> source.settings().hasTables());
  }

  private static @Nullable KindSettings settings(
      ConfigSection section, Map<String, KnownKind> kinds, String noun) {
    Kind given = section.bind(Kind.class);
    KnownKind kind = given == null ? null : kinds.get(given.kind);
    if (kind != null) {
      return kind.bind(section);
    }
    if (given != null) {
      String hint = SpellingHints.hint(given.kind, kinds.keySet());
      section.report("There is no such kind of %s. %s".formatted(noun, hint), "kind");
    }
    section.acceptOtherKeys();
    return null;
  }

  /** Checks the ids that reactions name, given the error handlers that other entries name. */
  public void checkLinks(List<ConfigSection> reactions, Set<@Nullable String> namedElsewhere) {
    Set<@Nullable String> errorHandlers = new HashSet<>(namedElsewhere);
    List<ConfigSection> idle = new ArrayList<>();
    for (ConfigSection reaction : reactions) {
      Links links = requireNonNull(reaction.bind(Links.class), "all of its keys are optional");
      ids.referToAll(reaction, "query", links.queries, "queries");
      ids.referToAll(reaction, "source", links.sources, "sources");
      ids.refer(reaction, "reaction", links.errorHandler, "errorHandler");
      if (links.errorHandler != null && links.errorHandler.equals(ids.of(reaction))) {
        reaction.report("A reaction cannot be its own errorHandler.", "errorHandler");
      }
      errorHandlers.add(links.errorHandler);
      if (links.queries.isEmpty() && links.sources.isEmpty()) {
        idle.add(reaction);
      }
    }
    idle.removeIf(reaction -> errorHandlers.contains(ids.of(reaction)));
    String message =
        "This reaction follows nothing. Give it queries or sources, or name it as an errorHandler.";
    idle.forEach(reaction -> reaction.lacks(message, "queries", "sources"));
  }

  private static <T> List<T> readAll(
      List<ConfigSection> sections, Function<ConfigSection, @Nullable T> reader) {
    return sections.stream().<T>map(reader).filter(Objects::nonNull).toList();
  }
}
