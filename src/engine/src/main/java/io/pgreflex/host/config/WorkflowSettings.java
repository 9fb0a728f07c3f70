package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;

import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.reaction.script.ScriptSettings;
import io.pgreflex.reaction.workflow.CompiledSteps;
import io.pgreflex.reaction.workflow.StepSettings;
import io.pgreflex.reaction.workflow.WorkflowReaction;
import io.pgreflex.yaml.ConfigFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code workflow}. The record is outside its kind's package because a
 * step may call a handler or a script and kinds know nothing of each other.
 */
@KindName("workflow")
record WorkflowSettings(
    List<StepSettings> steps,
    @Nullable Integer commandTimeoutMs,
    @Nullable String checkpointSchema,
    ConfigFolder folder)
    implements ReactionSettings {
  @Override
  public WorkflowReaction create(Context context) {
    String id = context.options().id();
    CompiledSteps compiled =
        new CompiledSteps(id, steps, folder.path(), code -> processors(code, context));
    return new WorkflowReaction(
        id, compiled, commandTimeoutMs, checkpointSchema, context.options().ignoresOwnWrites());
  }

  @Override
  public List<String> handlers() {
    return code().flatMap(step -> step.handlers().stream()).toList();
  }

  @Override
  public List<Path> scripts() {
    return code().flatMap(step -> step.scripts().stream()).toList();
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of(
        "workflow", steps.stream().map(WorkflowSettings::destination).toList());
  }

  private static String destination(StepSettings step) {
    if (step.to() != null) {
      return ReactionTarget.withoutSecrets(step.to().uri());
    }
    return step.process() == null ? "" : step.process().ref() + " " + step.process().script();
  }

  /** The handlers and scripts that its steps call. */
  private Stream<ReactionSettings> code() {
    return steps.stream()
        .map(StepSettings::process)
        .filter(Objects::nonNull)
        .map(WorkflowSettings::settings);
  }

  private static Supplier<EventProcessor> processors(StepSettings.Code code, Context context) {
    ReactionSettings settings = settings(code);
    // This starts nothing, and refuses a script that is missing.
    var unused = settings.create(context);
    return () ->
        settings instanceof ScriptSettings script
            ? script.processor(context)
            : ((HandlerSettings) settings).processor(context);
  }

  private static ReactionSettings settings(StepSettings.Code code) {
    return code.script() != null
        ? new ScriptSettings(code.script(), code.timeoutMs(), null, code.env())
        : new HandlerSettings(requireNonNull(code.ref()), code.timeoutMs());
  }

  public static final class Provider implements KindProvider {}
}
