package io.pgreflex.reaction;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes within an open transaction. Each write is one batch of statements under a savepoint, so a
 * failure names its event and undoes no earlier write.
 */
record StatementSink(TargetConnection connection, TargetDatabase target, EventStatements statements)
    implements Sink {
  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    if (events.isEmpty()) {
      return;
    }
    statements.prepare(events);
    if (!statements.canAddAll(events) || !writeTogether(events)) {
      writeEach(events);
    }
  }

  @Override
  public boolean tryWrite(List<Event> net, boolean more) {
    statements.prepare(net);
    return writeTogether(net);
  }

  @Override
  public void rollback() {
    statements.forgetPrepared();
  }

  /** Returns false if it has failed, and been undone. */
  private boolean writeTogether(List<Event> events) {
    for (int way = 0; way < 2; way++) {
      StatementBatch batch = savepoint();
      try {
        statements.addAll(batch, events);
      } catch (EventStatements.Unwritable e) {
        var unused = run(batch.add("ROLLBACK TO write"));
        return false;
      }
      Fault failure = run(batch);
      if (failure == null || !statements.learnFrom(failure)) {
        return failure == null;
      }
    }
    return false;
  }

  private StatementBatch savepoint() {
    return connection.session().batch().add("SAVEPOINT write");
  }

  private void writeEach(List<Event> events) throws Rejection {
    StatementBatch batch = savepoint();
    // The number of statements in the batch after each event.
    int[] ends = new int[events.size()];
    int added = 0;
    Rejection rejection = null;
    try {
      for (; added < events.size(); added++) {
        statements.add(batch, events.get(added));
        ends[added] = batch.size();
      }
    } catch (EventStatements.Unwritable e) {
      rejection = e.at(added);
    }
    Fault failure = run(batch);
    if (failure != null) {
      var unused = statements.learnFrom(failure);
      int culprit =
          IntStream.range(0, added)
              .filter(i -> ends[i] > batch.completed())
              .findFirst()
              .orElseThrow(() -> failure);
      write(events.subList(0, culprit), true);
      throw Rejection.of(culprit, failure);
    }
    if (rejection != null) {
      throw rejection;
    }
  }

  /** Returns the fault if an event may be its cause, in which case the batch has been undone. */
  private @Nullable Fault run(StatementBatch batch) {
    Session session = connection.session();
    session.patience(target.patience(batch.size()));
    try {
      batch.add("RELEASE write").run();
      return null;
    } catch (Fault e) {
      Fault failure = statements.explain(e);
      if (!Rejection.mayExplain(failure)) {
        throw failure;
      }
      session.script("ROLLBACK TO write; RELEASE write");
      return failure;
    }
  }
}
