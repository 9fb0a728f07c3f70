package io.pgreflex.value;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the enums within a type. */
public final class KnownLabels {
  private KnownLabels() {}

  /** Tests whether the type knows each label in a value's text. Empty if it has no enum. */
  public static Optional<Predicate<String>> within(ColumnType type) {
    TypeOrigin origin = type.origin();
    if (type.element() != null) {
      return within(type.element())
          .map(knows -> text -> all(NestedLiterals.elements(type, text), knows));
    } else if (origin != null && origin.form() == TypeOrigin.Form.ENUM) {
      return Optional.of(Set.copyOf(origin.labels())::contains);
    }
    Map<Integer, Predicate<String>> fields = new HashMap<>();
    for (int i = 0; i < type.fields().size(); i++) {
      int index = i;
      within(type.fields().get(i).type()).ifPresent(knows -> fields.put(index, knows));
    }
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(
            text -> {
              List<@Nullable String> texts = NestedLiterals.fields(type, text);
              // The catalog tells of a composite that has other fields.
              return texts == null
                  || fields.entrySet().stream()
                      .allMatch(field -> all(texts.get(field.getKey()), field.getValue()));
            });
  }

  private static boolean all(@Nullable Object value, Predicate<String> knows) {
    return value instanceof List<?> items
        ? items.stream().allMatch(item -> all(item, knows))
        : value == null || knows.test((String) value);
  }
}
