package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.template.TemplateException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A workflow's steps, compiled. They are thread-safe, so sinks share them. */
public final class CompiledSteps {
  private static final int MAX_STEPS = 200;

  private final String workflow;
  private final Path folder;
  private final Function<StepSettings.Code, Supplier<EventProcessor>> code;
  private final List<Step> steps = new ArrayList<>();
  private @Nullable StepSettings bodySetter;

  /**
   * @param folder the base of relative paths
   * @param code finds the handler or script of a process step
   * @throws BadSetting with a path that starts at "steps"
   */
  public CompiledSteps(
      String workflow,
      List<StepSettings> settings,
      Path folder,
      Function<StepSettings.Code, Supplier<EventProcessor>> code) {
    this.workflow = workflow;
    this.folder = folder;
    this.code = code;
    if (settings.isEmpty() || settings.size() > MAX_STEPS) {
      throw new BadSetting("A workflow needs from 1 to " + MAX_STEPS + " steps.", "steps");
    }
    for (StepSettings given : settings) {
      Step step;
      try {
        step = compile(given);
      } catch (BadSetting e) {
        throw new BadSetting(String.valueOf(e.getMessage()), "steps", String.valueOf(steps.size()));
      }
      steps.add(step);
      if (given.setBody() != null
          || given.process() != null
          || (step instanceof DatabaseStep database && database.work() instanceof QueryStep)) {
        bodySetter = given;
      }
    }
  }

  List<ConnectionSettings> databases() {
    return databaseSteps().map(DatabaseStep::database).distinct().toList();
  }

  Stream<DatabaseStep> databaseSteps() {
    return only(DatabaseStep.class);
  }

  /** Whether the statements of many messages can be sent at once, without waiting for results. */
  boolean arePipelined() {
    // A statement may create the table that a later step has to look up.
    boolean mayDefine =
        databaseSteps()
            .map(DatabaseStep::work)
            .dropWhile(work -> !(work instanceof ExecuteStep))
            .anyMatch(RowWriteStep.class::isInstance);
    return !mayDefine && steps.stream().allMatch(Step::isPipelined);
  }

  /** Whether the steps neither call user code nor send notifications. */
  boolean onlyWriteTables() {
    return only(ProcessStep.class).findAny().isEmpty() && !notifies();
  }

  boolean notifies() {
    return databaseSteps().anyMatch(step -> step.work() instanceof NotifyStep);
  }

  /** Throws {@link UnfitMessage} if the steps can never process this event. */
  void run(Event event, StepResources resources) {
    try {
      if (event.isGap()) {
        // A gap has no body to work on, so only the user's code hears of it.

        only(ProcessStep.class).forEach(step -> step.call(event, resources));
      } else {
        run(0, WorkflowMessage.of(event), resources);
      }
    } catch (TemplateException e) {
      throw new UnfitMessage(e.getMessage());
    }
  }

  private void run(int index, WorkflowMessage message, StepResources resources) {
    if (index < steps.size()) {
      steps.get(index).apply(message, resources, next -> run(index + 1, next, resources));
    }
  }

  private <T extends Step> Stream<T> only(Class<T> kind) {
    return steps.stream().filter(kind::isInstance).map(kind::cast);
  }

  private Step compile(StepSettings given) {
    MessageExpression body = given.setBody();
    StepSettings.Header header = given.setHeader();
    if (given.to() != null) {
      return new DatabaseStepFactory(given.to(), folder, bodySetter).create();
    } else if (given.log() != null) {
      Logger.Level level = requireNonNullElse(given.log().level(), Logger.Level.INFO);
      return new LogStep(workflow, level, given.log().message());
    } else if (given.process() != null) {
      return new ProcessStep(workflow, code.apply(given.process()));
    } else if (body != null) {
      boolean ownQuery = body.constant("query") != null;
      return (message, resources, next) ->
          next.accept(message.withBody(body.evaluate(message), ownQuery));
    } else if (header != null) {
      return (message, resources, next) ->
          next.accept(message.withHeader(header.name(), header.value().evaluate(message)));
    }
    return new FilterStep(requireNonNull(given.filter()));
  }
}
