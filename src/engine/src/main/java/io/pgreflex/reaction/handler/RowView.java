package io.pgreflex.reaction.handler;

import io.pgreflex.api.Row;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tuple as a {@link Row}. A column is decoded each time that it is asked for. */
final class RowView implements Row {
  private final RowShape shape;
  private final Tuple tuple;

  RowView(RowShape shape, Tuple tuple) {
    this.shape = shape;
    this.tuple = tuple;
  }

  @Override
  public List<String> columns() {
    return shape.names();
  }

  @Override
  public boolean isSent(String column) {
    return tuple.isSent(shape.reader(column).index());
  }

  @Override
  public boolean isNull(String column) {
    return shape.reader(column).isNull(tuple);
  }

  @Override
  @SuppressWarnings("unchecked") // Class.cast would refuse long.class.
  public <T> @Nullable T get(String column, Class<T> type) {
    return (T) shape.reader(column).as(type).apply(tuple);
  }

  @Override
  public <R extends Record> R as(Class<R> type) {
    return type.cast(shape.mapper(type).map(tuple));
  }

  @Override
  public String toJson() {
    return RowJson.of(shape.relation(), tuple);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
