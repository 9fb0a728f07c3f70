package io.pgreflex.quarkus.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.OnChange;
import io.pgreflex.api.Operation;
import io.vertx.sqlclient.SqlConnection;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class HandlerDiscoveryTest {
  record Order(int id) {}

  static class TakesText {
    @OnChange(table = "t")
    void call(String order) {}
  }

  static class TakesNothing {
    @OnChange(table = "t")
    void call() {}
  }

  static class Mixes {
    @OnChange(table = "t")
    void call(Order order, List<Order> more) {}
  }

  static class Returns {
    @OnChange(table = "t")
    Order call(Order order) {
      return order;
    }
  }

  static class Private {
    @OnChange(table = "t")
    private void call(Order order) {}
  }

  static class Swapped {
    @OnChange(table = "t")
    void call(Order after, Order before) {}
  }

  static class FollowsNothing {
    @OnChange
    void call(Order order) {}
  }

  static class Truncates {
    @OnChange(table = "t", on = Operation.TRUNCATE)
    void call(Order order) {}
  }

  static class BadQuery {
    @OnChange(query = "MATCH (o:orders RETURN o")
    void call(Order order) {}
  }

  static class Overloads {
    @OnChange(table = "t")
    void call(Order order) {}

    @OnChange(table = "u")
    void call(Change change) {}
  }

  static class HasNoPool {
    @OnChange(table = "t")
    void call(Order order, SqlConnection connection) {}
  }

  @Transactional
  static class LeavesItsThread {
    @OnChange(table = "t")
    CompletionStage<Void> call(Order order) {
      return CompletableFuture.completedFuture(null);
    }
  }

  @Transactional
  static class Booking implements ChangeHandler {
    @Override
    public void handle(Change change) {}

    @OnChange(table = "t")
    void joins(Order order) {}

    @OnChange(table = "t")
    @Transactional(Transactional.TxType.REQUIRES_NEW)
    void apart(Order order) {}
  }

  private final HandlerDiscovery discovery =
      new HandlerDiscovery(new HandlerDiscovery.Datasources(true, false, false));

  @ParameterizedTest
  @CsvSource({
    "TakesText, takes a java.lang.String",
    "TakesNothing, no parameter",
    "Mixes, do not go together",
    "Returns, returns Order",
    "Private, private",
    "Swapped, Swap the two",
    "FollowsNothing, table and query",
    "Truncates, TRUNCATE",
    "BadQuery, In the query",
    "Overloads, has the id",
    "HasNoPool, quarkus-reactive-pg-client",
    "LeavesItsThread, return void"
  })
  void aWrongMethodIsRefusedByItsName(String name, String cause) throws ClassNotFoundException {
    Class<?> bean = Class.forName(getClass().getName() + "$" + name);

    assertThatThrownBy(() -> discovery.addMethods("bean", bean))
        .hasMessageStartingWith("@OnChange " + name + ".call: ")
        .hasMessageContaining(cause);
  }

  @Test
  void onlyThoseThatJoinATransactionAreExactlyOnce() {
    discovery.addHandler("bean", "booking", Booking.class);
    discovery.addMethods("bean", Booking.class);

    assertThat(discovery.transactional).containsExactlyInAnyOrder("booking", "Booking.joins");
  }
}
