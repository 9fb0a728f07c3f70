package io.pgreflex.web.console;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.EntityTag;
import jakarta.ws.rs.core.Request;
import jakarta.ws.rs.core.Response;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jboss.resteasy.reactive.RestQuery;

/** What a browser gets before it signs in. None of it tells anything of this host. */
@Path("/console")
public final class PublicPages {
  private record Asset(String resource, String type) {}

  private static final Map<String, Asset> ASSETS =
      Map.of(
          "console.css", new Asset("assets/console.css", "text/css"),
          "console.js", new Asset("assets/console.js", "text/javascript"),
          "icon.svg", new Asset("assets/icon.svg", "image/svg+xml"),
          "htmx.min.js",
              new Asset(
                  "/META-INF/resources/webjars/htmx.org/2.0.10/dist/htmx.min.js",
                  "text/javascript"));

  @GET
  @Path("sign-in")
  public Response signIn(@RestQuery boolean failed) {
    return PageResponses.part("sign-in", () -> Map.of("failed", failed));
  }

  @GET
  @Path("assets/{name}")
  public Response asset(String name, Request request) {
    Asset asset = ASSETS.get(name);
    if (asset == null) {
      throw new NotFoundException();
    }
    byte[] bytes = PageTemplates.resource(asset.resource());
    var tag = new EntityTag(Integer.toHexString(Arrays.hashCode(bytes)));
    return Optional.ofNullable(request.evaluatePreconditions(tag))
        .orElseGet(() -> Response.ok(bytes, asset.type()))
        .tag(tag)
        .header("Cache-Control", "no-cache")
        .build();
  }
}
