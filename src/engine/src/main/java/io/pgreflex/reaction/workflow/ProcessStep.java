package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The step {@code process}: calls the user's handler or script, which may replace the body. */
final class ProcessStep implements Step {
  private final Supplier<EventProcessor> code;
  private final Relation textShape;
  private final Relation jsonShape;

  ProcessStep(String workflow, Supplier<EventProcessor> code) {
    this.code = code;
    this.textShape = MessageEvents.shape(workflow, ColumnType.TEXT);
    this.jsonShape = MessageEvents.shape(workflow, ColumnType.JSONB);
  }

  @Override
  public void apply(
      WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next) {
    resources.awaitEarlierSteps();
    next.accept(
        call(asEvent(message), resources).map(body -> replace(message, body)).orElse(message));
  }

  @Override
  public boolean isPipelined() {
    return false;
  }

  Optional<EventProcessor.Body> call(Event event, StepResources resources) {
    try {
      return resources.processor(code).process(event);
    } catch (PartialWrite e) {
      // Only the sink knows whether the earlier messages are durable.
      throw e.outage();
    } catch (Rejection e) {
      throw e.isPassOver() ? new UnfitMessage(e.getMessage()) : Fault.data(e.getMessage(), "");
    }
  }

  private Event asEvent(WorkflowMessage message) {
    Event cause = message.event();
    Object body = message.body();
    Relation shape = body == null || body instanceof String ? textShape : jsonShape;
    Tuple row = Tuple.of(ExactJson.plainText(body), ExactJson.write(message.headers().get()));
    return MessageEvents.of(cause.commit(), cause.ordinal(), shape, row, cause.key());
  }

  /** A query that the code has only passed on from the event still counts as untrusted. */
  private static WorkflowMessage replace(WorkflowMessage message, EventProcessor.Body result) {
    Object body =
        result.type().kind() == ColumnType.Kind.JSON
            ? ExactJson.parse(result.text())
            : result.text();
    WorkflowMessage next = message.withBody(body, true);
    boolean handedOn =
        Objects.equals(StepBinding.QUERY.orNull(message), StepBinding.QUERY.orNull(next));
    return handedOn ? message.withBody(body, message.ownQuery()) : next;
  }
}
