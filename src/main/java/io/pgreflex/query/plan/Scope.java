package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Footprint;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.state.Headroom;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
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
record Scope(int width, Map<String, Slot> variables, List<Computed> computed, SortKeys order) {
  static final Scope EMPTY = ofWidth(0);

  /**
   * @param table set if the slot holds a whole packed row of it
   */
  record Slot(int index, Type type, @Nullable Table table, @Nullable Provenance provenance) {
    Slot shifted(int by) {
      return new Slot(index + by, type, table, provenance);
    }
  }

  record Computed(Expr expr, Slot slot) {}

  static Scope ofWidth(int width) {
    return new Scope(width, Map.of(), List.of(), SortKeys.NONE);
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
  Scope with(String name, Term like) {
    return with(name, like.type(), like.table(), like.provenance());
  }

  Scope with(String name, Type type, @Nullable Table table, @Nullable Provenance provenance) {
    Map<String, Slot> more = new TreeMap<>(variables);
    more.put(name, new Slot(width, type, table, provenance));
    List<Computed> valid =
        computed.stream().filter(c -> !c.expr.variables().contains(name)).toList();
    return new Scope(width + 1, more, valid, order);
  }

  /** With one more slot, for the value of an expression. */
  Scope with(Expr expr, Type type, @Nullable Table table, @Nullable Provenance provenance) {
    List<Computed> more = new ArrayList<>(computed);
    Map<String, Slot> named = new TreeMap<>(variables);
    if (expr.kind() == Expr.Kind.VARIABLE) {
      named.put(expr.name(), new Slot(width, type, table, provenance));
    } else {
      more.add(new Computed(expr, new Slot(width, type, table, provenance)));
    }
    return new Scope(width + 1, named, more, order);
  }

  /** With slots for sort keys at the end. */
  Scope sortedBy(List<Boolean> descending) {
    return new Scope(
        width + descending.size(), variables, computed, new SortKeys(width, descending));
  }

  Scope joinedTo(Scope right) {
    Map<String, Slot> both = new TreeMap<>(variables);
    right.variables.forEach((name, slot) -> both.put(name, slot.shifted(width)));
    List<Computed> all = new ArrayList<>(computed);
    right.computed.forEach(c -> all.add(new Computed(c.expr, c.slot.shifted(width))));
    return new Scope(width + right.width, both, all, order);
  }

  /** A row for people to read, as JSON. Nothing is parsed, since that may be what failed. */
  String describe(@Nullable Object[] slots) {
    Headroom.require(Footprint.toDeliver(slots));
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
    return Json.write(named);
  }
}
