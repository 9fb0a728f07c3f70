package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.Processor;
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

/** A workflow's steps, compiled. Any number of sinks may share them. */
public final class Steps {
  private static final int MAX_STEPS = 200;

  private final String workflow;
  private final Path folder;
  private final Function<StepSettings.Code, Supplier<Processor>> code;
  private final List<Step> steps = new ArrayList<>();
  private @Nullable StepSettings bodySetter;

  /**
   * @param folder where relative paths start
   * @param code finds the handler or script of a process step
   * @throws BadSetting with a path that starts at "steps"
   */
  public Steps(
      String workflow,
      List<StepSettings> settings,
      Path folder,
      Function<StepSettings.Code, Supplier<Processor>> code) {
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
          || (step instanceof Producer producer && producer.work() instanceof Select)) {
        bodySetter = given;
      }
    }
  }

  List<ConnectionSettings> databases() {
    return producers().map(Producer::database).distinct().toList();
  }

  Stream<Producer> producers() {
    return only(Producer.class);
  }

  /** Whether the statements of many messages can be sent at once, before any answer. */
  boolean arePipelined() {
    // A statement may create the table that a later step has to look up.
    boolean mayDefine =
        producers()
            .map(Producer::work)
            .dropWhile(work -> !(work instanceof Execute))
            .anyMatch(RowWrite.class::isInstance);
    return !mayDefine && steps.stream().allMatch(Step::isPipelined);
  }

  /** Whether all that they do is to keep tables. */
  boolean tellNobody() {
    return only(Call.class).findAny().isEmpty() && !notifies();
  }

  boolean notifies() {
    return producers().anyMatch(step -> step.work() instanceof Notify);
  }

  /**
   * @throws Refusal if the event can never get through
   */
  void run(Event event, Tools tools) {
    try {
      if (Exchange.isGap(event)) {
        only(Call.class).forEach(step -> step.call(event, tools));
      } else {
        run(0, Exchange.of(event), tools);
      }
    } catch (TemplateException e) {
      throw new Refusal(e.getMessage());
    }
  }

  private void run(int index, Exchange message, Tools tools) {
    if (index < steps.size()) {
      steps.get(index).apply(message, tools, next -> run(index + 1, next, tools));
    }
  }

  private <T extends Step> Stream<T> only(Class<T> kind) {
    return steps.stream().filter(kind::isInstance).map(kind::cast);
  }

  private Step compile(StepSettings given) {
    Expression body = given.setBody();
    StepSettings.Header header = given.setHeader();
    if (given.to() != null) {
      return new Producers(given.to(), folder, bodySetter).producer();
    } else if (given.log() != null) {
      return new Say(
          workflow,
          requireNonNullElse(given.log().level(), Logger.Level.INFO),
          given.log().message());
    } else if (given.process() != null) {
      return new Call(workflow, code.apply(given.process()));
    } else if (body != null) {
      boolean ownQuery = body.constant("query").isPresent();
      return (message, tools, next) ->
          next.accept(message.withBody(body.evaluate(message), ownQuery));
    } else if (header != null) {
      return (message, tools, next) ->
          next.accept(message.withHeader(header.name(), header.value().evaluate(message)));
    }
    return new Filter(requireNonNull(given.filter()));
  }
}
