package io.pgreflex.query.plan;

import io.pgreflex.query.expression.Cell;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.state.Packed;
import io.pgreflex.value.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression.
 *
 * @param value what to compute with. For a table's row that is its id
 * @param stored what to put in a slot, which keeps a column's own text
 * @param table set if this stands for a whole row of it
 * @param readsSlot whether it is a column or a variable, and nothing is computed
 */
record Term(
    Type type, Expression value, Expression stored, @Nullable Table table, boolean readsSlot) {
  static Term computed(Type type, Expression value) {
    return new Term(type, value, value, null, false);
  }

  static Term of(Scope.Slot slot) {
    int index = slot.index();
    if (slot.table() == null) {
      return read(slot.type(), slots -> slots[index]);
    }
    Expression id = slots -> slots[index] instanceof byte[] row ? Packed.id(row) : null;
    return new Term(slot.type(), id, slots -> slots[index], slot.table(), true);
  }

  static Term read(Type type, Expression stored) {
    return new Term(type, slots -> Cell.value(stored.eval(slots)), stored, null, true);
  }

  boolean isConstant() {
    return value instanceof Expression.Constant;
  }

  static List<Expression> values(List<Term> terms) {
    return terms.stream().map(Term::value).toList();
  }

  static List<Type> types(List<Term> terms) {
    return terms.stream().map(Term::type).toList();
  }
}
