package io.pgreflex.template;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;

/** Changes to a table of orders, whose key is its first column. */
public final class OrderEvents {
  private static final ColumnType INT = ColumnType.of("integer", ColumnType.Kind.INTEGER);
  private static final List<ColumnDefinition> COLUMNS =
      List.of(
          new ColumnDefinition("id", INT),
          new ColumnDefinition("note", ColumnType.TEXT),
          new ColumnDefinition("doc", ColumnType.JSONB),
          new ColumnDefinition("grid", ColumnType.arrayOf(INT)),
          new ColumnDefinition(
              "ship to",
              ColumnType.composite(
                  List.of(
                      new ColumnDefinition("city", ColumnType.TEXT),
                      new ColumnDefinition("zip", INT)))),
          new ColumnDefinition("paid", ColumnType.of("boolean", ColumnType.Kind.BOOLEAN)));

  public static final Relation ORDERS =
      new Relation("shop", "public", "orders", COLUMNS, List.of(0), false);

  private OrderEvents() {}

  public static Tuple order(String note) {
    String doc = "{\"user\": {\"id\": 9007199254740993, \"name\": \"A\\\"n\", \"boss\": null}}";
    return Tuple.of("7", note, doc, "{{1,2},{3,NULL}}", "(\"New York\",0)", "f");
  }

  public static Event insert(String note) {
    return change(Operation.INSERT, null, order(note));
  }

  public static Event change(Operation operation, Tuple before, Tuple after) {
    return new Event(new Commit("shop", 1, 16, 1_500_000), 2, ORDERS, operation, before, after, 0);
  }
}
