package io.pgreflex.reaction;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Session;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Commits what another sink writes together with its mark, in one transaction of the target. */
final class TargetSink implements Sink {
  /**
   * Tells a source in the same database that a reaction wrote this, so that it can warn of loops.
   */
  private static final String SIGN =
      "SELECT pg_logical_emit_message(true, 'pgreflex.reaction', $1::text)";

  private static final String IS_WATCHED =
      """
      SELECT FROM pg_replication_slots, pg_proc
      WHERE database = current_database() AND starts_with(slot_name, 'pgreflex')
        AND proname = 'pg_logical_emit_message' AND has_function_privilege(pg_proc.oid, 'EXECUTE')
      """;

  private final Session session;
  private final Target target;
  private final Claim claim;
  private final List<Mark> marks;
  private final Sink writer;
  private final String limits;
  private final boolean watched;
  // The first and last position of the open transaction's first write; null between transactions.
  private @Nullable List<Position> opening;

  TargetSink(Session session, Target target, Claim claim, List<Mark> marks, Sink writer) {
    this.session = session;
    this.target = target;
    this.claim = claim;
    this.marks = marks;
    this.writer = writer;
    this.limits = target.limits(true);
    this.watched = !session.query(IS_WATCHED).isEmpty();
  }

  @Override
  public List<Mark> marks() {
    return marks;
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    if (events.isEmpty()) {
      return;
    }
    begin(List.of(events.get(0).position(), events.get(events.size() - 1).position()));
    session.patience(target.patience(1));
    writer.write(events, more);
  }

  @Override
  public void commit(Mark mark) {
    begin(List.of());
    Flight flight = session.flight();
    target.checkpoints().record(flight, claim, mark);
    try {
      session.patience(target.patience(2));
      flight.add("COMMIT").run();
      opening = null;
    } catch (Fault e) {
      if (e.kind() == Fault.Kind.DATA) {
        target.refused().put(claim, requireNonNull(opening));
      }
      throw e.in("The commit failed");
    }
  }

  @Override
  public void close() {
    writer.close();
    session.close();
  }

  private void begin(List<Position> span) {
    if (opening != null) {
      return;
    }
    Flight flight = session.flight().add("BEGIN").add(limits);
    if (watched) {
      flight.add(SIGN, claim.reaction());
    }
    // A deferred constraint names no event. After such a failure the pipeline tries ever fewer
    // transactions, and when the very same write comes again, its statements answer for themselves.
    if (span.equals(target.refused().get(claim))) {
      flight.add("SET CONSTRAINTS ALL IMMEDIATE");
    }
    int lock = flight.size();
    target.checkpoints().lock(flight, claim);
    AtomicBoolean held = new AtomicBoolean();
    flight.run(row -> held.set(flight.completed() == lock));
    if (!held.get()) {
      throw Checkpoints.superseded();
    }
    opening = span;
  }
}
