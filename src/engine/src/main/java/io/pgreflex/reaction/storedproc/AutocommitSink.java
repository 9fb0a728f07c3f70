package io.pgreflex.reaction.storedproc;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.EventStatements;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.template.BoundSql;
import java.util.List;

/** Runs each call outside any transaction block, so that the procedure may COMMIT. */
record AutocommitSink(TargetConnection connection, ProcedureCalls calls) implements Sink {
  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    for (int i = 0; i < events.size(); i++) {
      try {
        call(events.get(i));
      } catch (EventStatements.Unwritable e) {
        connection.release();
        throw e.at(i);
      } catch (Fault e) {
        if (!Rejection.mayExplain(e)) {
          throw new PartialWrite(events.get(i), e);
        }
        connection.release();
        throw Rejection.of(i, e);
      }
    }
    connection.release();
  }

  @Override
  public void close() {
    connection.close();
  }

  private void call(Event event) throws EventStatements.Unwritable {
    BoundSql call = calls.render(event);
    if (call != null) {
      connection.sessionWithLimits().batch().addRow(call.text(), call.parameters()).run();
    }
  }
}
