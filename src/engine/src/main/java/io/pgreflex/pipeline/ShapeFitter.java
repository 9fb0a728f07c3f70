package io.pgreflex.pipeline;

import io.pgreflex.event.EnumColumns;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the earlier events of a table the columns that it has now. A kept table is altered once,
 * and still takes what waits in the log, the backlog and the dead letters. Any thread may use it.
 */
public final class ShapeFitter {
  private static final int ABSENT = -1;

  private final TableLayout layout;
  private final Relation shape;
  private final boolean lenient;
  private final EnumColumns enums;
  // The last shape that needed no change. Most events have it.
  private volatile Relation alike;

  /** A table that is never read again is {@code lenient}: it takes what it can of any event. */
  public ShapeFitter(TableLayout layout, boolean lenient) {
    this.layout = layout;
    this.shape = layout.shape();
    this.lenient = lenient;
    enums = new EnumColumns(shape);
    alike = shape;
  }

  /** One with a label that its enum has lost does not, since the target's may have lost it too. */
  public boolean fits(Event event) {
    if (lenient || enums.isEmpty()) {
      return isAlike(event.relation()) || places(event) != null;
    }
    Event fitted = fit(event);
    return fitted != null
        && Stream.of(fitted.before(), fitted.after())
            .filter(Objects::nonNull)
            .allMatch(enums::knowLabelsOf);
  }

  /** Null if too little can be told of the event's columns. */
  public @Nullable Event fit(Event event) {
    if (isAlike(event.relation())) {
      return event;
    }
    int[] places = places(event);
    if (places == null) {
      return null;
    }
    return new Event(
        event.commit(),
        event.ordinal(),
        shape,
        event.operation(),
        fit(event.before(), places),
        fit(event.after(), places),
        event.identity());
  }

  private boolean isAlike(Relation other) {
    if (other.equals(alike)) {
      return true;
    } else if (other.isReadLike(shape)) {
      alike = other;
      return true;
    }
    return false;
  }

  /** Where the event has each column, or null if too little can be told. */
  private int @Nullable [] places(Event event) {
    Relation old = event.relation();
    int[] places = new int[shape.columns().size()];
    boolean inPlace = !event.position().isBefore(layout.floor());
    for (int i = 0; i < places.length; i++) {
      if (inPlace) {
        places[i] = i < old.columns().size() ? i : ABSENT;
      } else {
        places[i] = old.indexOf(shape.columnName(i));
        if (!lenient
            && (places[i] == ABSENT
                || !old.columns().get(places[i]).isReadLike(shape.columns().get(i)))) {
          return null;
        }
      }
    }
    boolean hasKey =
        shape.key().stream().map(i -> places[i]).sorted().toList().equals(old.key())
            || (lenient
                && event.before() == null
                && shape.key().stream().allMatch(i -> places[i] != ABSENT));
    return hasKey && !(inPlace && old.columns().size() > places.length) ? places : null;
  }

  private @Nullable Tuple fit(@Nullable Tuple row, int[] places) {
    if (row == null) {
      return null;
    }
    Tuple.Builder fitted = new Tuple.Builder(places.length);
    for (int i = 0; i < places.length; i++) {
      if (places[i] == ABSENT) {
        fitted.add(layout.initialOf(i));
      } else {
        fitted.add(row, places[i]);
      }
    }
    return fitted.build();
  }
}
