package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgreflex.testing.PendingChanges;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

@QuarkusTest
class BillingTest {
  @Inject ShopResource shop;
  @Inject PendingChanges changes;

  @Test
  void anOrderIsBooked() {
    Order order = shop.place(new BigDecimal("9.99"));

    changes.awaitHandled();

    assertEquals(1, LedgerEntry.count("orderId = ?1 and amount = ?2", order.id, order.total));
  }
}
