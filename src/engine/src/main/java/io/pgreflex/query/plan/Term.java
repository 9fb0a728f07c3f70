package io.pgreflex.query.plan;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import static java.util.Objects.requireNonNull;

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
    ColumnType type,
    Expression value,
    Expression stored,
    @Nullable QueryTable table,
    @Nullable ColumnLineage provenance,
    boolean readsSlot) {
  static Term computed(ColumnType type, Expression value) {
    return new Term(type, value, value, null, null, false);
  }

  static Term constant(@Nullable Object value) {
    return computed(ExpressionTypes.of(value), new Expression.Constant(value));
  }

  static Term of(VariableScope.Slot slot) {
    int index = slot.index();
    if (slot.table() == null) {
      return new Term(
          slot.type(),
          slots -> TextValue.value(slots[index]),
          slots -> slots[index],
          null,
          slot.provenance(),
          true);
    }
    Expression id = slots -> slots[index] instanceof byte[] row ? PackedRow.id(row) : null;
    return new Term(slot.type(), id, slots -> slots[index], slot.table(), null, true);
  }

  /** For a part of a list or a map, which is given as the one slot of a row. */
  static Term ofOnlySlot(ColumnType type, @Nullable ColumnLineage provenance) {
    return of(new VariableScope.Slot(0, type, null, provenance));
  }

  /** A column of the packed row in a slot. */
  static Term column(VariableScope.Slot row, ColumnDefinition column) {
    int index = row.index();
    int place = requireNonNull(row.table()).use(column);
    ColumnType type = column.type().portable();
    return new Term(
        type,
        slots -> slots[index] instanceof byte[] packed ? TextValue.read(type, packed, place) : null,
        slots -> slots[index] instanceof byte[] packed ? TextValue.of(type, packed, place) : null,
        null,
        null,
        true);
  }

  Term from(@Nullable ColumnLineage origin) {
    return new Term(type, value, stored, table, origin, readsSlot);
  }

  /** An item of this list; see {@link #ofOnlySlot}. */
  Term item() {
    return ofOnlySlot(ExpressionTypes.elementOf(type), ColumnLineage.item(provenance));
  }

  boolean isReal() {
    return provenance instanceof ColumnLineage.Typed typed
        && typed.type().kind() == ColumnType.Kind.FLOAT;
  }

  boolean isConstant() {
    return value instanceof Expression.Constant;
  }

  @Nullable Object constant() {
    return ((Expression.Constant) value).value();
  }

  static List<Expression> values(List<Term> terms) {
    return terms.stream().map(Term::value).toList();
  }

  static List<ColumnType> types(List<Term> terms) {
    return terms.stream().map(Term::type).toList();
  }
}
