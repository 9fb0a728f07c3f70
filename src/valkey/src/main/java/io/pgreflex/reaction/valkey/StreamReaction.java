package io.pgreflex.reaction.valkey;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends each event to a stream. */
record StreamReaction(
    ValkeyServer server, String stream, @Nullable Integer maxLength, TextTemplate value)
    implements Reaction {
  @Override
  public Sink open(CheckpointOwner owner) {
    return server.open(valkey -> new StreamSink(valkey, owner));
  }

  @Override
  public void check(Relation followed) {
    value.check(followed);
  }

  @Override
  public List<Fault> diagnose() {
    return server.diagnose();
  }

  private Request entry(Event event) {
    Request add = Request.cmd(Command.XADD).arg(stream);
    if (maxLength != null) {
      add.arg("MAXLEN").arg("~").arg(maxLength.intValue());
    }
    add.arg("*").arg("event_id").arg(event.id()).arg("from").arg(event.relation().label());
    if (event.operation() == Operation.TRUNCATE) {
      return add.arg("operation").arg(event.relation().isMessage() ? "GAP" : "TRUNCATE");
    }
    add.arg("operation").arg(event.operation().name());
    // The template sees a deleted row as "after" too.
    return add.arg("value").arg(value.render(event.withAfter(event.row())));
  }

  private final class StreamSink extends ValkeySink {
    StreamSink(ValkeyServer.Connection valkey, CheckpointOwner owner) {
      super(valkey, owner, stream + ":");
    }

    @Override
    public void write(List<Event> events, boolean more) throws Rejection {
      for (int i = 0; i < events.size(); i++) {
        try {
          valkey.add(entry(events.get(i)));
        } catch (TemplateException e) {
          valkey.flush();
          throw Rejection.passOver(i, e.getMessage());
        }
      }
      valkey.flush();
    }

    /** Lost stream entries cannot be recovered. */
    @Override
    public boolean repair() {
      return false;
    }
  }
}
