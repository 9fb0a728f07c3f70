package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.Types;
import io.pgreflex.value.Column;
import io.pgreflex.value.Type;
import java.util.function.UnaryOperator;

/** Puts a row of an earlier result into the shape of the present one, by column name. */
final class Reshaping implements UnaryOperator<Tuple> {
  private final int[] places;

  Reshaping(Relation old, Relation now) {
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
  private static int placeIn(Relation old, Column column) {
    int place = old.indexOf(column.name());
    return place >= 0 && isReadableAs(old.columns().get(place).type(), column.type()) ? place : -1;
  }

  private static boolean isReadableAs(Type old, Type now) {
    return Types.widened(Types.common(old, now)).equals(Types.widened(now))
        && Types.isDynamic(old) == Types.isDynamic(now);
  }
}
