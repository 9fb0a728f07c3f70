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
 * What the slots of an operator's rows mean.
 *
 * @param computed the expressions whose value is in a slot already
 * @param order of the last ORDER BY, which collect() follows
 */
record VariableScope(
    int width, Map<String, Slot> variables, List<Computed> computed, SortKeys order) {
  static final VariableScope EMPTY = ofWidth(0);

  /**
   * @param table set if the slot holds a whole packed row of it
   */
  record Slot(
      int index, ColumnType type, @Nullable QueryTable table, @Nullable ColumnLineage provenance) {
    Slot shifted(int by) {
      return new Slot(index + by, type, table, provenance);
    }
  }

  record Computed(Expr expr, Slot slot) {}

  static VariableScope ofWidth(int width) {
    return new VariableScope(width, Map.of(), List.of(), SortKeys.NONE);
  }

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

  /** With one more slot, for a variable that hides any other of its name. */
  VariableScope with(String name, Term like) {
    return with(name, like.type(), like.table(), like.provenance());
  }

  VariableScope with(
      String name,
      ColumnType type,
      @Nullable QueryTable table,
      @Nullable ColumnLineage provenance) {
    Map<String, Slot> more = new TreeMap<>(variables);
    more.put(name, new Slot(width, type, table, provenance));
    List<Computed> valid =
        computed.stream().filter(c -> !c.expr.variables().contains(name)).toList();
    return new VariableScope(width + 1, more, valid, order);
  }

  /** With one more slot, for the value of an expression. */
  VariableScope with(
      Expr expr, ColumnType type, @Nullable QueryTable table, @Nullable ColumnLineage provenance) {
    List<Computed> more = new ArrayList<>(computed);
    Map<String, Slot> named = new TreeMap<>(variables);
    if (expr.kind() == Expr.Kind.VARIABLE) {
      named.put(expr.name(), new Slot(width, type, table, provenance));
    } else {
      more.add(new Computed(expr, new Slot(width, type, table, provenance)));
    }
    return new VariableScope(width + 1, named, more, order);
  }

  /** With slots for sort keys at the end. */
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
