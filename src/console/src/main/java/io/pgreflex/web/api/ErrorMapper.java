package io.pgreflex.web.api;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.web.console.PageResponses;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/** Turns a failure into an error body for the API, or into a notice for the console. */
public final class ErrorMapper {
  @ServerExceptionMapper
  public Response fault(Fault fault, RoutingContext request) {
    if (isPage(request)) {
      return PageResponses.refused(fault);
    }
    int status =
        switch (fault.kind()) {
          case CONFIG, DATA -> 400;
          case SETUP, GAP, STALE -> 409;
          case OUTAGE -> 503;
        };
    return ApiSupport.error(status, fault.problem(), fault.remedy());
  }

  @ServerExceptionMapper
  public Response badSetting(BadSetting mistake, RoutingContext request) {
    return isPage(request)
        ? PageResponses.refused(mistake)
        : ApiSupport.error(400, String.valueOf(mistake.getMessage()), "");
  }

  /** Quarkus refuses some calls by itself, with no body. */
  @ServerResponseFilter
  public void explain(
      RoutingContext request, ContainerResponseContext response, SimpleResourceInfo route) {
    if (response.getStatus() < 400
        || response.hasEntity()
        || !request.normalizedPath().startsWith(ApiSupport.ROOT)) {
      return;
    }
    if (response.getStatus() == 404 && route.getResourceClass() != null) {
      response.setStatus(400);
    }
    String problem =
        switch (response.getStatus()) {
          case 400 -> "A parameter is not of its type, such as a whole number.";
          case 404 -> "The API has no such path.";
          case 405 -> "This path does not take this method.";
          case 415 -> "The body must be sent with Content-Type: application/json.";
          default -> response.getStatusInfo().getReasonPhrase() + ".";
        };
    response.getHeaders().putSingle("Content-Type", MediaType.APPLICATION_JSON);
    String remedy = "GET " + ApiSupport.ROOT + "/openapi describes every call.";
    response.setEntity(new ApiSupport.Problem(problem, remedy));
  }

  private static boolean isPage(RoutingContext request) {
    return request.normalizedPath().startsWith("/console/");
  }
}
