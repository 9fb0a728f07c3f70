package io.pgreflex.web.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.pgreflex.web.ConsoleRequest;
import io.pgreflex.web.UnguardedCallFilter;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerResponseContext;
import java.io.UncheckedIOException;
import java.util.Collection;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/**
 * Writes the API's JSON with a mapper of its own, so that the API needs no JSON provider and does
 * not change with the application's.
 */
public final class ResponseBodies {
  static final String JSON_TYPE = "application/json;charset=UTF-8";

  // Of the response filters, that with the greatest number runs first.
  private static final int FIRST = Priorities.USER * 10;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .addModules(new JavaTimeModule(), new Jdk8Module())
          .disable(
              SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
              SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .build();

  static String json(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  @ServerResponseFilter(priority = FIRST)
  public void write(
      RoutingContext context, ContainerResponseContext response, SimpleResourceInfo route) {
    ConsoleRequest request = ConsoleRequest.admitted(context);
    if (request == null || !request.isApi()) {
      return;
    }
    boolean ours = UnguardedCallFilter.isOurs(route);
    Object body = response.getEntity();
    if (body == null && response.getStatus() >= 400 && (ours || route.getResourceClass() == null)) {
      if (response.getStatus() == 404 && ours) {
        response.setStatus(400);
      }
      send(response, new ApiSupport.Problem(explain(response), request.openApiHint()));
    } else if (ours && (body instanceof Record || body instanceof Collection)) {
      send(response, body);
    }
  }

  private static void send(ContainerResponseContext response, Object body) {
    response.getHeaders().putSingle("Content-Type", JSON_TYPE);
    response.setEntity(json(body));
  }

  /** Quarkus refuses some calls by itself, with no body. */
  private static String explain(ContainerResponseContext response) {
    return switch (response.getStatus()) {
      case 400 -> "A parameter is not of its type, such as a whole number.";
      case 404 -> "The API has no such path.";
      case 405 -> "This path does not take this method.";
      default -> response.getStatusInfo().getReasonPhrase() + ".";
    };
  }
}
