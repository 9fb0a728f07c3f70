package io.pgreflex.reaction.valkey;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.template.TextTemplate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Lets one template serve every kind of change, by showing it each row as {@code after}. */
final class CacheRows {
  private CacheRows() {}

  /** The event, with a deleted row as {@code after} too. */
  static Event latest(Event event) {
    return event.after() != null ? event : with(event, event.before());
  }

  static Event with(Event e, @Nullable Tuple after) {
    return new Event(
        e.commit(), e.ordinal(), e.relation(), e.operation(), e.before(), after, e.identity());
  }

  static Tuple nulls(Relation relation) {
    return Tuple.of(new String[relation.columns().size()]);
  }

  static String render(TextTemplate template, Event event) {
    return template.render(event, UnaryOperator.identity());
  }
}
