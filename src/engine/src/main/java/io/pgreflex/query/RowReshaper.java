package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.function.UnaryOperator;

/** Puts a row of an earlier result into the shape of the present one, by column name. */
final class RowReshaper implements UnaryOperator<Tuple> {
  private final int[] places;

  RowReshaper(Relation old, Relation now) {
    places = now.columns().stream().mapToInt(column -> placeIn(old, column)).toArray();
  }

  @Override
  public Tuple apply(Tuple row) {
    Tuple.Builder reshaped = new Tuple.Builder(places.length);
    for (int place : places) {
      if (place < 0) {
        reshaped.addNotSent();
      } else {
        reshaped.add(row, place);
      }
    }
    return reshaped.build();
  }

  // The text of another kind of type could not be read as this column.
  private static int placeIn(Relation old, ColumnDefinition column) {
    int place = old.indexOf(column.name());
    return place >= 0 && isReadableAs(old.columns().get(place).type(), column.type()) ? place : -1;
  }

  private static boolean isReadableAs(ColumnType old, ColumnType now) {
    return ExpressionTypes.widened(ExpressionTypes.common(old, now))
            .equals(ExpressionTypes.widened(now))
        && ExpressionTypes.isDynamic(old) == ExpressionTypes.isDynamic(now);
  }
}
