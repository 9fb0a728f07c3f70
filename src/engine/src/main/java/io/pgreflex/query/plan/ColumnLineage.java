package io.pgreflex.query.plan;

import io.pgreflex.value.ColumnType;
import io.pgreflex.value.Ordering;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a value comes from, if their types compare differently from Cypher's values.
 * Lineage is tracked through variables, lists, maps and CASE. A plain value has none.
 */
sealed interface ColumnLineage {
  /**
   * A value of a column's type.
   *
   * @param column as the query spells it
   * @param verbatim false if the value may also be a literal, which can be spelled differently
   * @param literals if not empty, the value is either one of these or verbatim
   */
  record Typed(
      String column, ColumnType type, Ordering ordering, boolean verbatim, List<Object> literals)
      implements ColumnLineage {
    Typed(String column, ColumnType type) {
      this(column, type, Ordering.of(type), true, List.of());
    }

    Typed withLiterals(List<Object> known) {
      return new Typed(
          column, type, ordering, ordering.shortcut().promises(Ordering.Shortcut.ONE_TEXT), known);
    }

    @Override
    public String toString() {
      return column + " is of type " + type.declaredName();
    }
  }

  record ListOf(ColumnLineage item) implements ColumnLineage {}

  record MapOf(Map<String, ColumnLineage> members) implements ColumnLineage {}

  /** Any of these, or a plain value. */
  record Mixed(List<ColumnLineage> choices) implements ColumnLineage {}

  static @Nullable ColumnLineage of(String column, ColumnType type) {
    Typed typed = new Typed(column, type);
    boolean plain =
        switch (type.kind()) {
          case BOOLEAN, INTEGER, NUMERIC, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
          case FLOAT -> !type.name().equals("real");
          case TEXT ->
              typed.ordering.family().equals("text") && typed.ordering.noEquality() == null;
          default -> false;
        };
    return plain ? null : typed;
  }

  static @Nullable ColumnLineage listOf(@Nullable ColumnLineage item) {
    return item == null ? null : new ListOf(item);
  }

  static @Nullable ColumnLineage mixed(Stream<@Nullable ColumnLineage> choices) {
    List<ColumnLineage> known = choices.flatMap(Stream::ofNullable).distinct().toList();
    return known.isEmpty() ? null : new Mixed(known);
  }

  /** The lineage of a list's items. The parts of a JSON value are plain values. */
  static @Nullable ColumnLineage item(@Nullable ColumnLineage list) {
    if (list instanceof Typed typed) {
      ColumnType element = typed.type.element();
      return element != null
          ? of("an item of " + typed.column, element)
          : typed.type.kind() == ColumnType.Kind.JSON ? null : typed;
    } else if (list instanceof ListOf items) {
      return items.item;
    } else if (list instanceof Mixed mixed) {
      return mixed(mixed.choices.stream().map(ColumnLineage::item));
    }
    return list;
  }

  /** The lineage of a member. A null name is a computed one, which could be any member's. */
  static @Nullable ColumnLineage member(@Nullable ColumnLineage whole, @Nullable String name) {
    if (whole instanceof Typed typed) {
      Stream<@Nullable ColumnLineage> fields =
          typed.type.fields().stream()
              .filter(field -> name == null || field.name().equals(name))
              .map(field -> of(typed.column + "." + field.name(), field.type()));
      return name == null
          ? mixed(fields)
          : fields.flatMap(Stream::ofNullable).findAny().orElse(null);
    } else if (whole instanceof MapOf map) {
      return name == null
          ? mixed(map.members.values().stream().map(each -> each))
          : map.members.get(name);
    } else if (whole instanceof Mixed mixed) {
      return mixed(mixed.choices.stream().map(each -> member(each, name)));
    }
    return null;
  }

  /** Every type that may be in the value, at any depth. */
  default Stream<Typed> leaves() {
    if (this instanceof ListOf list) {
      return list.item.leaves();
    } else if (this instanceof MapOf map) {
      return map.members.values().stream().flatMap(ColumnLineage::leaves);
    } else if (this instanceof Mixed mixed) {
      return mixed.choices.stream().flatMap(ColumnLineage::leaves);
    }
    return Stream.of((Typed) this);
  }
}
