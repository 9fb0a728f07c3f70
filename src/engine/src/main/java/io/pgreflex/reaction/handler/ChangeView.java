package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Row;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** An event as a {@link Change}. Nothing is decoded until it is asked for. */
final class ChangeView implements Change {
  private final Event event;
  private final RowShape shape;

  ChangeView(Event event, RowShape shape) {
    this.event = event;
    this.shape = shape;
  }

  @Override
  public String id() {
    return event.id();
  }

  @Override
  public Operation operation() {
    return event.operation();
  }

  @Override
  public String schema() {
    return event.relation().schema();
  }

  @Override
  public String table() {
    return event.relation().name();
  }

  @Override
  public Instant commitTime() {
    return event.commit().time();
  }

  @Override
  public boolean isBackfill() {
    return event.isBackfill();
  }

  @Override
  public Row row() {
    Tuple row = event.row();
    if (row == null) {
      String table = event.relation().label();
      throw new IllegalStateException(
          "The TRUNCATE of " + table + " has no row. Look at operation() first.");
    }
    return new RowView(shape, row);
  }

  @Override
  public Optional<Row> oldRow() {
    return Optional.ofNullable(event.oldRow()).map(row -> new RowView(shape, row));
  }

  @Override
  public Set<String> changedColumns() {
    Tuple before = event.oldRow();
    Tuple after = event.after();
    Set<String> changed = new LinkedHashSet<>();
    for (int i = 0; i < shape.names().size(); i++) {
      // PostgreSQL leaves out a new value only if it is unchanged.
      if (before == null || after == null || (after.isSent(i) && !after.sameAs(i, before, i))) {
        changed.add(shape.names().get(i));
      }
    }
    return Collections.unmodifiableSet(changed);
  }

  @Override
  public String toString() {
    String what = operation() + " " + event.relation().label();
    return operation() == Operation.TRUNCATE ? what : what + " " + row();
  }
}
