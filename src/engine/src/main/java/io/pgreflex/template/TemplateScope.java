package io.pgreflex.template;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The value at which a path starts: the event, or the current value of a section.
 *
 * @param loop the {@code @index} and other variables of the innermost {@code #each}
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
    List<TemplateScope> iterations = new ArrayList<>();
    members.forEach(
        (key, member) -> {
          long index = iterations.size();
          boolean last = index == members.size() - 1;
          var variables = Map.of("@key", key, "@index", index, "@first", index == 0, "@last", last);
          iterations.add(new TemplateScope(member, this, new JsonValue(variables)));
        });
    return iterations;
  }

  TemplateScope up(int levels) {
    return levels == 0 ? this : requireNonNull(parent).up(levels - 1);
  }
}
