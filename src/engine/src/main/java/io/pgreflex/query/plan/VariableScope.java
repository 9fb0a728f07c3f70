package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Describes the slots of an operator's rows.
 *
 * @param computed the expressions whose value is in a slot already
 * @param order that of the last ORDER BY, which collect() follows
 */
record VariableScope(
    int width, Map<String, Slot> variables, List<Computed> computed, SortKeys order) {
  static final VariableScope EMPTY = new VariableScope(0, Map.of(), List.of(), SortKeys.NONE);

  /** The table is set if the slot holds a whole packed row of it. */
  record Slot(
      int index, ColumnType type, @Nullable QueryTable table, @Nullable ColumnLineage lineage) {
    Slot shifted(int by) {
      return new Slot(index + by, type, table, lineage);
    }
  }

  record Computed(Expr expr, Slot slot) {}

  Set<String> names() {
    return variables.keySet();
  }

  @Nullable Slot find(Expr expr) {
    if (expr.kind() == Expr.Kind.VARIABLE) {
      return variables.get(expr.name());
    }
    return computed.stream()
        .filter(c -> c.expr.sameAs(expr))
        .map(Computed::slot)
        .findFirst()
        .orElse(null);
  }

  /** Adds a slot for a variable, which hides any other of its name. */
  VariableScope with(String name, Term like) {
    return with(name, like.type(), like.table(), like.lineage());
  }

  VariableScope with(
      String name, ColumnType type, @Nullable QueryTable table, @Nullable ColumnLineage lineage) {
    Map<String, Slot> more = new TreeMap<>(variables);
    more.put(name, new Slot(width, type, table, lineage));
    List<Computed> valid =
        computed.stream().filter(c -> !c.expr.variables().contains(name)).toList();
    return new VariableScope(width + 1, more, valid, order);
  }

  /** Adds a slot for the value of an expression. */
  VariableScope with(
      Expr expr, ColumnType type, @Nullable QueryTable table, @Nullable ColumnLineage lineage) {
    List<Computed> more = new ArrayList<>(computed);
    Map<String, Slot> named = new TreeMap<>(variables);
    if (expr.kind() == Expr.Kind.VARIABLE) {
      named.put(expr.name(), new Slot(width, type, table, lineage));
    } else {
      more.add(new Computed(expr, new Slot(width, type, table, lineage)));
    }
    return new VariableScope(width + 1, named, more, order);
  }

  /** Adds a slot that no expression can name. */
  VariableScope withHiddenSlot() {
    return new VariableScope(width + 1, variables, computed, order);
  }

  /** Adds slots for sort keys. */
  VariableScope sortedBy(List<Boolean> descending) {
    return new VariableScope(
        width + descending.size(), variables, computed, new SortKeys(width, descending));
  }

  VariableScope joinedTo(VariableScope right) {
    Map<String, Slot> both = new TreeMap<>(variables);
    right.variables.forEach((name, slot) -> both.put(name, slot.shifted(width)));
    List<Computed> all = new ArrayList<>(computed);
    right.computed.forEach(c -> all.add(new Computed(c.expr, c.slot.shifted(width))));
    return new VariableScope(width + right.width, both, all, order);
  }

  /** A row for people to read, as JSON. Nothing is parsed, since that may be what failed. */
  String describe(@Nullable Object[] slots) {
    TransientMemory.require(HeapSize.toDeliver(slots));
    Map<String, Slot> shown = new TreeMap<>(variables);
    computed.forEach(c -> shown.put(c.expr.at().text(), c.slot));
    Map<String, @Nullable Object> named = new LinkedHashMap<>();
    shown.forEach(
        (name, slot) -> {
          Object value = slots[slot.index];
          if (slot.table != null && value instanceof byte[] row) {
            named.put(
                name.startsWith(" ") ? slot.table.relation().name() : name,
                slot.table.describe(row));
          } else {
            named.put(name, value == null ? null : value.toString());
          }
        });
    return ExactJson.write(named);
  }
}
