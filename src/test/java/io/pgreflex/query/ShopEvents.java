package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Feeds a query with events built by the test, as the default replica identity sends them. */
final class ShopEvents {
  static final String NOT_SENT = "?";
  static final ColumnType MONEY = ColumnType.of("numeric(10,2)", ColumnType.Kind.NUMERIC);
  static final Relation ORDERS =
      table(
          "orders",
          new ColumnDefinition("id", ExpressionTypes.INTEGER),
          new ColumnDefinition("customer_id", ExpressionTypes.INTEGER),
          new ColumnDefinition("total", MONEY),
          new ColumnDefinition("status", ColumnType.TEXT));
  static final Relation CUSTOMERS =
      table(
          "customers",
          new ColumnDefinition("id", ExpressionTypes.INTEGER),
          new ColumnDefinition("name", ColumnType.TEXT),
          new ColumnDefinition("seen", ExpressionTypes.TIMESTAMPTZ));
  private static final ForeignKey PLACED_BY =
      new ForeignKey("PLACED_BY", ORDERS, List.of("customer_id"), CUSTOMERS, List.of("id"));

  final RestartableQuery running;
  private Commit commit;

  ShopEvents(String text) {
    this(RestartableQuery.settings(text));
  }

  ShopEvents(QuerySettings settings) {
    this(
        Query.compile(settings, List.of(ORDERS, CUSTOMERS), List.of(PLACED_BY)),
        settings.memoryLimitMb());
  }

  ShopEvents(Query query) {
    this(query, null);
  }

  ShopEvents(Query query, Integer memoryLimitMb) {
    running = new RestartableQuery(query, memoryLimitMb);
    at("12:00");
  }

  static Relation table(String name, ColumnDefinition... columns) {
    return new Relation("shop", "public", name, List.of(columns), List.of(0), false);
  }

  static long micros(String timeOfDay) {
    return ChronoUnit.MICROS.between(
        Instant.EPOCH, Instant.parse("2030-01-01T" + timeOfDay + ":00Z"));
  }

  /** A row from its values between bars, as {@link ResultRecorder} writes one. */
  static Tuple row(String values) {
    String[] texts = values.split("\\|", -1);
    Tuple.Builder row = new Tuple.Builder(texts.length);
    for (String text : texts) {
      if (text.equals(NOT_SENT)) {
        row.addNotSent();
      } else {
        row.add(text.equals("NULL") ? null : text);
      }
    }
    return row.build();
  }

  Query query() {
    return running.query();
  }

  /** Sets the commit time of the transactions that follow. */
  ShopEvents at(String timeOfDay) {
    commit = new Commit("shop", 0, 0, micros(timeOfDay));
    return this;
  }

  ShopEvents insert(Relation table, String values) {
    return send(table, Operation.INSERT, null, row(values));
  }

  ShopEvents update(Relation table, String values) {
    return send(table, Operation.UPDATE, null, row(values));
  }

  ShopEvents delete(Relation table, long id) {
    return send(table, Operation.DELETE, row(id + "|?".repeat(table.columns().size() - 1)), null);
  }

  ShopEvents send(Relation table, Operation operation, Tuple before, Tuple after) {
    query().accept(new Event(commit, 0, table, operation, before, after, 0));
    return this;
  }

  /** An edit of this query, over empty tables. */
  ShopEvents successor(String text) {
    return new ShopEvents(
        Query.compile(
            RestartableQuery.settings(text),
            List.of(ORDERS, CUSTOMERS),
            List.of(PLACED_BY),
            query()));
  }

  ShopEvents restart() {
    running.restart();
    return this;
  }

  List<String> commit() {
    return running.commit(commit).lines();
  }

  List<String> result() {
    return running.result().lines();
  }
}
