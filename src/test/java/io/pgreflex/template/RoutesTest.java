package io.pgreflex.template;

import static io.pgreflex.api.Operation.DELETE;
import static io.pgreflex.api.Operation.INSERT;
import static io.pgreflex.api.Operation.TRUNCATE;
import static io.pgreflex.api.Operation.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.testkit.Logged;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoutesTest {
  private static final Route DEFAULTS = route("default", "default", "default");
  private static final Relation QUERY = Relation.ofQuery("shop.big", List.of());

  @Test
  void eachOperationTakesTheFullIdThenItsLastSegmentThenTheDefault() {
    Routes<String> routes =
        routes(Map.of("shop.big", route("full", null, null), "big", route("last", "last", null)));
    assertThat(Stream.of(INSERT, UPDATE, DELETE, TRUNCATE).map(op -> routes.resolve(QUERY, op)))
        .containsExactly("full", "last", "default", null);
    assertThat(routes.mentions(QUERY, TRUNCATE)).isFalse();
  }

  @Test
  void aTablesRouteComesBeforeItsSources() {
    Routes<String> routes =
        routes(
            Map.of(
                "shop.public.orders", route("schema", null, null),
                "shop.orders", route("table", "table", null),
                "shop", route("source", "source", "source")));
    assertThat(Stream.of(INSERT, UPDATE, DELETE).map(op -> routes.resolve(OrderEvents.ORDERS, op)))
        .containsExactly("schema", "table", "source");
  }

  @Test
  void anEmptyTemplateSkipsWithNoFallback() {
    Routes<String> routes = routes(Map.of("big", route("", null, null)));
    assertThat(routes.resolve(QUERY, INSERT)).isNull();
    assertThat(routes.mentions(QUERY, INSERT)).isTrue();
  }

  @Test
  void aMisspeltTableOrColumnIsWarnedOf() {
    Routes<String> routes =
        routes(
            Map.of("shop.order", DEFAULTS, "shop.public.orders", DEFAULTS, "shop.big", DEFAULTS));
    try (Logged log = new Logged()) {
      Stream.of(QUERY, OrderEvents.ORDERS).forEach(relation -> routes.resolve(relation, INSERT));
      routes.warnOfUnusedRoutes();
      routes.warnOfUnusedRoutes();
      TextTemplate.compile("{{after.id}} {{after.not}} {{#if after.x}}{{after.x}}{{/if}}")
          .check(OrderEvents.ORDERS);
      assertThat(log.text().lines())
          .containsExactly(
              "The route shop.order matches no table that source shop has now. Did you mean shop.orders?",
              "A template uses after.not, but the events of public.orders have no such column. Did you mean note?");
    }
  }

  @Test
  void aMistakeIsReportedAtItsKey() {
    assertThatThrownBy(() -> routes(Map.of("orders.typo", DEFAULTS)))
        .hasMessageContainingAll("matches nothing", "write shop.orders.typo");
    assertThatThrownBy(() -> routes(Map.of("small", DEFAULTS)))
        .isInstanceOfSatisfying(
            BadSetting.class, e -> assertThat(e.path()).containsExactly("routes", "small"));
    assertThatThrownBy(
            () ->
                Routes.of(
                    route(null, "{{x}}", null),
                    Map.of(),
                    List.of(),
                    List.of(),
                    SqlTemplate::compile))
        .isInstanceOfSatisfying(
            BadSetting.class,
            e -> assertThat(e.path()).containsExactly("defaultTemplate", "updated", "template"));
  }

  private static Routes<String> routes(Map<String, Route> routes) {
    return Routes.of(
        DEFAULTS, routes, List.of("shop.big", "orders"), List.of("shop"), Function.identity());
  }

  private static Route route(String added, String updated, String deleted) {
    return new Route(entry(added), entry(updated), entry(deleted), null);
  }

  private static Route.Entry entry(String template) {
    return template == null ? null : Route.Entry.of(template);
  }
}
