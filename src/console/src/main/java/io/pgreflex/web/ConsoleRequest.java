package io.pgreflex.web;

import static java.util.Objects.requireNonNull;

import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.spi.CDI;
import org.jspecify.annotations.Nullable;

/** A request that {@link TokenGuard} has taken up. */
public final class ConsoleRequest {
  private static final String KEY = "pgreflex.request";

  private final RoutingContext context;
  private final ConsolePaths.Area area;
  private final String base;

  ConsoleRequest(RoutingContext context, ConsolePaths.Area area, String base) {
    this.context = context;
    this.area = area;
    this.base = base;
  }

  /** Returns null unless the guard has admitted the request, as for those of the application. */
  public static @Nullable ConsoleRequest admitted(RoutingContext context) {
    return context.get(KEY);
  }

  /** The request that one of our resources is answering on this thread. */
  public static ConsoleRequest current() {
    return requireNonNull(admitted(CDI.current().select(RoutingContext.class).get()));
  }

  public RoutingContext context() {
    return context;
  }

  public boolean isApi() {
    return area == ConsolePaths.Area.API;
  }

  public boolean isPage() {
    return area == ConsolePaths.Area.PAGES;
  }

  /** What the client must put before /console and /api/v1. It is empty on the stock host. */
  public String base() {
    return base;
  }

  /** The remedy for a call that the API does not know. */
  public String openApiHint() {
    return "GET " + base + ConsolePaths.API + "/openapi describes every call.";
  }

  void admit() {
    context.put(KEY, this).next();
  }
}
