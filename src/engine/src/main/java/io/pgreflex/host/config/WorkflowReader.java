package io.pgreflex.host.config;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.workflow.WorkflowReaction;
import io.pgreflex.yaml.ConfigSection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a source and a reaction of each workflow in a config. */
final class WorkflowReader {
  record TriggerKeys(String uri) {
    public static TriggerKeys of(String uri) {
      return new TriggerKeys(uri);
    }
  }

  /** The keys of a workflow besides those of its reaction. */
  record Keys(
      @Nullable String id,
      TriggerKeys trigger,
      @Nullable Integer concurrency,
      @Nullable Integer retryAttempts,
      @Nullable Integer backlogLimitMb,
      @Nullable String errorHandler,
      @Nullable Boolean allowLoops) {
    ReactionOptions options(String workflow, String source) {
      return new ReactionOptions(
          workflow,
          List.of(),
          List.of(source),
          concurrency,
          retryAttempts,
          null,
          backlogLimitMb,
          errorHandler,
          null,
          allowLoops);
    }
  }

  final List<ConfiguredSource> sources = new ArrayList<>();
  final List<ConfiguredReaction> reactions = new ArrayList<>();
  final Set<@Nullable String> errorHandlers = new HashSet<>();

  private final EntryIds ids;
  private final @Nullable ConnectionSettings state;
  private final Function<String, Object> beans;

  WorkflowReader(EntryIds ids, @Nullable ConnectionSettings state, Function<String, Object> beans) {
    this.ids = ids;
    this.state = state;
    this.beans = beans;
  }

  /** The entries of {@code workflows}, and the top level itself if it has a trigger and steps. */
  static List<ConfigSection> declare(ConfigSection top, EntryIds ids) {
    List<ConfigSection> sections = new ArrayList<>(ids.declare(top, "workflows", "workflow"));
    if (top.has("trigger") || top.has("steps")) {
      if (top.has("id")) {
        ids.declare(top, "workflow");
      }
      sections.add(top);
    }
    return sections;
  }

  void read(ConfigSection section) {
    Keys keys = section.bind(Keys.class);
    WorkflowSettings settings = section.bind(WorkflowSettings.class);
    if (keys != null) {
      ids.refer(section, "reaction", keys.errorHandler, "errorHandler");
      errorHandlers.add(keys.errorHandler);
      if (settings != null) {
        section.attempt(() -> add(keys, settings));
      }
    }
  }

  private boolean add(Keys keys, WorkflowSettings settings) {
    WorkflowTrigger trigger;
    try {
      trigger = WorkflowTrigger.of(keys.trigger.uri, settings.folder().path());
    } catch (BadSetting e) {
      throw new BadSetting(String.valueOf(e.getMessage()), "trigger", "uri");
    }
    String id = requireNonNullElse(keys.id, trigger.defaultId());
    // No id in a config can have a slash.
    String source = id + "/" + trigger.kind();
    ReactionOptions options = keys.options(id, source);
    WorkflowReaction workflow = settings.create(new ReactionSettings.Context(options, beans));
    String stateless =
        "This workflow has no database to keep its position and dead letters in. Name one at the top, with state: {dsn: ...}.";
    ConnectionSettings stateDatabase =
        Stream.concat(Stream.of(state, trigger.database()), workflow.databases().stream())
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(() -> new BadSetting(stateless, "trigger"));
    SourceSettings input = trigger.settings();
    sources.add(new ConfiguredSource(source, input, input.create(source), stateDatabase));
    return reactions.add(new ConfiguredReaction(options, settings, workflow));
  }
}
