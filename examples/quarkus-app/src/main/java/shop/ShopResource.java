package shop;

import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.math.BigDecimal;
import java.util.List;

@Path("/")
public class ShopResource {
  @GET
  public String summary() {
    return Order.count() + " orders, " + LedgerEntry.count() + " booked\n";
  }

  @POST
  @Path("api/v1/orders")
  @Transactional
  public Order place(@QueryParam("total") BigDecimal total) {
    Order order = new Order();
    order.total = total;
    order.persist();
    return order;
  }

  @GET
  @Path("api/v1/ledger")
  public List<LedgerEntry> ledger() {
    return LedgerEntry.listAll();
  }
}
