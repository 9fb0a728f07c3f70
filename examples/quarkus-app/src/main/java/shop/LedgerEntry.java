package shop;

import io.quarkus.hibernate.orm.panache.PanacheEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;
import java.math.BigDecimal;

/** Nothing here is unique, so an order that was booked twice would show. */
@Entity
@Table(name = "ledger")
public class LedgerEntry extends PanacheEntity {
  public long orderId;
  public BigDecimal amount;
}
