package shop;

import io.pgreflex.api.OnChange;
import io.pgreflex.api.Operation;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.math.BigDecimal;

@ApplicationScoped
public class Billing {
  public record NewOrder(long id, BigDecimal total) {}

  /** Books each order exactly once, whoever has inserted it. */
  @OnChange(table = "orders", on = Operation.INSERT)
  @Transactional
  public void book(NewOrder order) {
    LedgerEntry entry = new LedgerEntry();
    entry.orderId = order.id();
    entry.amount = order.total();
    entry.persist();
  }
}
