package io.pgreflex.template;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Column;
import io.pgreflex.value.Type;
import java.util.List;

/** Changes to a table of orders, whose key is its first column. */
public final class Events {
  private static final Type INT = Type.of("integer", Type.Kind.INTEGER);
  private static final List<Column> COLUMNS =
      List.of(
          new Column("id", INT),
          new Column("note", Type.TEXT),
          new Column("doc", Type.JSONB),
          new Column("grid", Type.arrayOf(INT)),
          new Column(
              "ship to",
              Type.composite(List.of(new Column("city", Type.TEXT), new Column("zip", INT)))),
          new Column("paid", Type.of("boolean", Type.Kind.BOOLEAN)));

  public static final Relation ORDERS =
      new Relation("shop", "public", "orders", COLUMNS, List.of(0), false);

  private Events() {}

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
