package io.pgreflex.template;

import io.pgreflex.event.Event;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a path starts: the event, or inside a section the value that it is at.
 *
 * @param loop the turn of the innermost {@code #each}
 */
record TemplateScope(TemplateValue value, @Nullable TemplateScope parent, TemplateValue loop) {
  static TemplateScope of(Event event) {
    return new TemplateScope(new EventValue(event), null, AbsentValue.MISSING);
  }

  List<TemplateScope> with(TemplateValue inner) {
    return inner.isTrue() ? List.of(new TemplateScope(inner, this, loop)) : List.of();
  }

  List<TemplateScope> each(TemplateValue collection) {
    Map<String, TemplateValue> members = collection.members();
    List<TemplateScope> turns = new ArrayList<>();
    members.forEach(
        (key, member) -> {
          long index = turns.size();
          boolean last = index == members.size() - 1;
          var turn = Map.of("@key", key, "@index", index, "@first", index == 0, "@last", last);
          turns.add(new TemplateScope(member, this, new JsonValue(turn)));
        });
    return turns;
  }

  TemplateScope up(int levels) {
    return levels == 0 ? this : requireNonNull(parent).up(levels - 1);
  }
}
