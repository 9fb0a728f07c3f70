package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Event;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Interruption;
import io.pgreflex.pipeline.Processor;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The step {@code process}: calls the user's handler or script, which may replace the body. */
final class Call implements Step {
  private final Supplier<Processor> code;
  private final Relation textShape;
  private final Relation jsonShape;

  Call(String workflow, Supplier<Processor> code) {
    this.code = code;
    this.textShape = Messages.shape(workflow, Type.TEXT);
    this.jsonShape = Messages.shape(workflow, Type.JSONB);
  }

  @Override
  public void apply(Exchange message, Tools tools, Consumer<Exchange> next) {
    tools.awaitEarlierSteps();
    next.accept(call(asEvent(message), tools).map(body -> replace(message, body)).orElse(message));
  }

  @Override
  public boolean isPipelined() {
    return false;
  }

  Optional<Processor.Body> call(Event event, Tools tools) {
    try {
      return tools.processor(code).process(event);
    } catch (Interruption e) {
      // Only the sink knows whether the earlier messages are durable.
      throw e.outage();
    } catch (Rejection e) {
      throw e.isPassOver()
          ? new Refusal(e.getMessage())
          : new Fault(Fault.Kind.DATA, e.getMessage(), "");
    }
  }

  private Event asEvent(Exchange message) {
    Event cause = message.event();
    Object body = message.body();
    Relation shape = body == null || body instanceof String ? textShape : jsonShape;
    Tuple row = Tuple.of(Bodies.text(body), Json.write(message.headers().get()));
    return Messages.of(cause.commit(), cause.ordinal(), shape, row, cause.key());
  }

  /** A query that the code has merely handed on from the event is still not the user's. */
  private static Exchange replace(Exchange message, Processor.Body result) {
    Object body =
        result.type().kind() == Type.Kind.JSON ? Json.parse(result.text()) : result.text();
    Exchange next = message.withBody(body, true);
    boolean handedOn = Objects.equals(Binding.QUERY.orNull(message), Binding.QUERY.orNull(next));
    return handedOn ? message.withBody(body, message.ownQuery()) : next;
  }
}
