package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;

/** Converts a row of an earlier result to the columns of the present one, matched by name. */
final class RowReshaper {
  private final int[] indexes;

  RowReshaper(Relation old, Relation now) {
    indexes = now.columns().stream().mapToInt(column -> indexIn(old, column)).toArray();
  }

  Tuple apply(Tuple row) {
    Tuple.Builder reshaped = new Tuple.Builder(indexes.length);
    for (int index : indexes) {
      if (index < 0) {
        reshaped.addNotSent();
      } else {
        reshaped.add(row, index);
      }
    }
    return reshaped.build();
  }

  // A column whose type has changed kind counts as missing, since its text would not parse.
  private static int indexIn(Relation old, ColumnDefinition column) {
    int index = old.indexOf(column.name());
    return index >= 0 && isReadableAs(old.columns().get(index).type(), column.type()) ? index : -1;
  }

  private static boolean isReadableAs(ColumnType old, ColumnType now) {
    return ExpressionTypes.widened(ExpressionTypes.common(old, now))
            .equals(ExpressionTypes.widened(now))
        && ExpressionTypes.isDynamic(old) == ExpressionTypes.isDynamic(now);
  }
}
