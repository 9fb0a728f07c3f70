package io.pgreflex.bench.application;

import io.pgreflex.api.OnChange;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.UUID;
import javax.sql.DataSource;

/** Inserts each order with a statement of its own. */
public class OrderCopier {
  record Order(
      long id,
      int customerId,
      BigDecimal quantity,
      String status,
      String note,
      OffsetDateTime placedAt,
      boolean paid,
      UUID token) {}

  @Inject DataSource target;

  @OnChange(table = "orders")
  @Transactional
  void copy(Order order) throws SQLException {
    try (var connection = target.getConnection();
        var insert =
            connection.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)")) {
      insert.setLong(1, order.id());
      insert.setInt(2, order.customerId());
      insert.setBigDecimal(3, order.quantity());
      insert.setString(4, order.status());
      insert.setString(5, order.note());
      insert.setObject(6, order.placedAt());
      insert.setBoolean(7, order.paid());
      insert.setObject(8, order.token());
      insert.execute();
    }
  }
}
