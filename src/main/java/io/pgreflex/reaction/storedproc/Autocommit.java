package io.pgreflex.reaction.storedproc;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Interruption;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Session;
import io.pgreflex.reaction.Statements;
import io.pgreflex.reaction.Target;
import java.util.List;

/** Makes each call on its own and outside any transaction, which a procedure needs to COMMIT. */
final class Autocommit implements Sink {
  private final Session session;
  private final Calls calls;

  Autocommit(Session session, Target target, Calls calls) {
    this.session = session;
    this.calls = calls;
    session.script(target.limits(false));
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    for (int i = 0; i < events.size(); i++) {
      try {
        Flight flight = session.flight();
        calls.add(flight, events.get(i));
        flight.run();
      } catch (Statements.Unwritable e) {
        throw e.at(i);
      } catch (Fault e) {
        if (e.kind() == Fault.Kind.DATA) {
          throw Rejection.of(i, e.getMessage());
        }
        throw new Interruption(events.get(i), e);
      }
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
