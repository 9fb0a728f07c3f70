package io.pgreflex.template;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a path starts: the event, or inside a section the value that it is at.
 *
 * @param loop the turn of the innermost {@code #each}
 */
record Scope(Value value, @Nullable Scope parent, Value loop) {
  static Scope of(Event event) {
    return new Scope(new Context(event), null, Absent.MISSING);
  }

  List<Scope> with(Value inner) {
    return inner.isTrue() ? List.of(new Scope(inner, this, loop)) : List.of();
  }

  List<Scope> each(Value collection) {
    Map<String, Value> members = collection.members();
    List<Scope> turns = new ArrayList<>();
    members.forEach(
        (key, member) -> {
          long index = turns.size();
          boolean last = index == members.size() - 1;
          var turn = Map.of("@key", key, "@index", index, "@first", index == 0, "@last", last);
          turns.add(new Scope(member, this, new Plain(turn)));
        });
    return turns;
  }

  Scope up(int levels) {
    return levels == 0 ? this : requireNonNull(parent).up(levels - 1);
  }
}
