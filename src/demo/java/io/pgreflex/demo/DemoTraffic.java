package io.pgreflex.demo;

import java.sql.SQLException;
import java.util.List;

/** A day in the shop: orders are placed, shipped, discounted and cancelled. */
final class DemoTraffic {
  private static final String PLACE =
      """
      INSERT INTO orders (customer, total)
      VALUES ((ARRAY['Ada', 'Grace', 'Edsger', 'Barbara', 'Alan'])[1 + floor(random() * 5)], %s)
      RETURNING format('%%s places order %%s, for %%s', customer, id, total)
      """;
  private static final List<String> ROUTINE =
      List.of(
          PLACE.formatted("510 + random() * 480"),
          """
          UPDATE orders SET status = 'shipped' WHERE id = (SELECT min(id) FROM orders WHERE status = 'new' AND total > 500)
          RETURNING format('order %s is shipped', id)
          """,
          PLACE.formatted("10 + random() * 480"),
          """
          UPDATE orders SET total = total / 2 WHERE id = (SELECT max(id) FROM orders WHERE total > 500)
          RETURNING format('order %s is halved, to %s', id, total)
          """,
          PLACE.formatted("510 + random() * 2000"),
          PLACE.formatted("510 + random() * 2000"),
          """
          DELETE FROM orders WHERE id = (SELECT max(id) FROM orders WHERE status = 'new')
          RETURNING format('order %s is cancelled', id)
          """);

  private final DemoDatabase database;
  private int step;

  DemoTraffic(DemoDatabase database) {
    this.database = database;
  }

  /** Makes the next change, and says what it was. */
  List<String> trade() throws SQLException {
    return database.sql(ROUTINE.get(step++ % ROUTINE.size()));
  }
}
