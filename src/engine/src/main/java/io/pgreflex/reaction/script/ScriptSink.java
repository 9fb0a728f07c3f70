package io.pgreflex.reaction.script;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.script.ScriptProcess.Failure;
import io.pgreflex.value.ExactJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Sends each batch to a child process, and replaces the child after any failure. */
final class ScriptSink implements Sink, EventProcessor {
  private static final Logger LOG = Logger.getLogger(ScriptSink.class);

  private final ScriptCommand command;
  private final Duration timeout;
  private final ScriptArguments arguments = new ScriptArguments();
  private ScriptProcess child;

  ScriptSink(ScriptCommand command, Duration timeout) {
    this.command = command;
    this.timeout = timeout;
    child = ScriptProcess.start(command);
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    send(events, ScriptProcess.END);
  }

  /** Returns the result of {@code main}, for a workflow's step. */
  @Override
  public Optional<Body> process(Event event) throws Rejection {
    send(List.of(event), ScriptProcess.END_WITH_RESULT);
    return Optional.ofNullable(child.result()).map(Body::of);
  }

  private void send(List<Event> events, String end) throws Rejection {
    if (events.isEmpty()) {
      return;
    }
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    int index = 0;
    try (JsonGenerator out = ExactJson.generator(lines)) {
      for (; index < events.size(); index++) {
        arguments.write(out, events.get(index));
        out.writeRaw('\n');
      }
      out.writeRaw(end);
    } catch (IOException | Fault unwritable) {
      write(events.subList(0, index), false);
      throw Rejection.of(index, "The script cannot be given this row. " + unwritable.getMessage());
    }
    run(events, ByteBuffer.wrap(lines.toByteArray()));
  }

  @Override
  public void close() {
    child.close();
  }

  private void run(List<Event> events, ByteBuffer lines) throws Rejection {
    if (!child.isAlive()) {
      child.close();
      child = ScriptProcess.start(command);
    }
    Failure failure = child.run(lines, timeout);
    if (failure == null) {
      return;
    }
    child.close();
    if (failure.outage()) {
      throw new PartialWrite(
          events.get(Math.max(0, failure.index())),
          Fault.outage("The script reports an outage: " + failure.reason()));
    }
    if (failure.index() < 0) {
      throw Fault.outage("Script " + command + " failed between calls. " + failure.reason());
    }
    LOG.warnf(
        "Reaction %s: the script failed at event %s: %s",
        command.reaction(), events.get(failure.index()).id(), failure.trace());
    throw Rejection.of(failure.index(), failure.reason());
  }
}
