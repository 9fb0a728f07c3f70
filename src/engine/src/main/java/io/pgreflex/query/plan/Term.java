package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression.
 *
 * @param value gives the value to compute with. For a table's row that is its id
 * @param stored gives the form to put in a slot, which keeps a column's own text
 * @param table set if the term stands for a whole row of this table
 * @param readsSlot whether the term is just a column or a variable
 */
record Term(
    ColumnType type,
    Expression value,
    Expression stored,
    @Nullable QueryTable table,
    @Nullable ColumnLineage lineage,
    boolean readsSlot) {
  static Term computed(ColumnType type, Expression value) {
    return new Term(type, value, value, null, null, false);
  }

  static Term constant(@Nullable Object value) {
    return computed(ExpressionTypes.of(value), new Expression.Constant(value));
  }

  static Term of(VariableScope.Slot slot) {
    int index = slot.index();
    Expression stored = slots -> slots[index];
    if (slot.table() == null) {
      Expression value = slots -> TextValue.value(slots[index]);
      return new Term(slot.type(), value, stored, null, slot.lineage(), true);
    }
    Expression id = slots -> slots[index] instanceof byte[] row ? PackedRow.id(row) : null;
    return new Term(slot.type(), id, stored, slot.table(), null, true);
  }

  /** A term for a part of a list or a map, to be evaluated on a row with that part as only slot. */
  static Term ofOnlySlot(ColumnType type, @Nullable ColumnLineage lineage) {
    return of(new VariableScope.Slot(0, type, null, lineage));
  }

  /** A column of the packed row in a slot. */
  static Term column(VariableScope.Slot row, ColumnDefinition column) {
    int index = row.index();
    int place = requireNonNull(row.table()).use(column);
    ColumnType type = column.type().portable();
    Expression value =
        slots -> slots[index] instanceof byte[] packed ? TextValue.read(type, packed, place) : null;
    Expression stored =
        slots -> slots[index] instanceof byte[] packed ? TextValue.of(type, packed, place) : null;
    return new Term(type, value, stored, null, null, true);
  }

  Term from(@Nullable ColumnLineage origin) {
    return new Term(type, value, stored, table, origin, readsSlot);
  }

  /** An item of this list; see {@link #ofOnlySlot}. */
  Term item() {
    return ofOnlySlot(ExpressionTypes.elementOf(type), ColumnLineage.item(lineage));
  }

  boolean isReal() {
    return lineage instanceof ColumnLineage.Typed typed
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
