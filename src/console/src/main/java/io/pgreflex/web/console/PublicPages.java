package io.pgreflex.web.console;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.EntityTag;
import jakarta.ws.rs.core.Request;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jboss.resteasy.reactive.RestQuery;

/** The sign-in page and the assets, which need no token and reveal nothing about this host. */
@Path("/console")
public final class PublicPages {
  private record Asset(String resource, String type) {}

  private static final String OURS = "io/pgreflex/web/console/assets/";
  private static final String HTMX = "META-INF/resources/webjars/htmx.org/2.0.10/dist/";
  private static final Map<String, Asset> ASSETS =
      Map.of(
          "console.css", new Asset(OURS + "console.css", "text/css"),
          "console.js", new Asset(OURS + "console.js", "text/javascript"),
          "icon.svg", new Asset(OURS + "icon.svg", "image/svg+xml"),
          "htmx.min.js", new Asset(HTMX + "htmx.min.js", "text/javascript"));

  @GET
  @Path("sign-in")
  public Response signIn(@RestQuery boolean failed) {
    return PageResponses.html(PageTemplates.signIn(failed)).build();
  }

  @GET
  @Path("assets/{name}")
  public Response asset(String name, Request request) throws IOException {
    Asset asset = ASSETS.get(name);
    if (asset == null) {
      throw new NotFoundException();
    }
    byte[] bytes =
        IOUtils.resourceToByteArray(asset.resource(), PublicPages.class.getClassLoader());
    var tag = new EntityTag(Integer.toHexString(Arrays.hashCode(bytes)));
    return Optional.ofNullable(request.evaluatePreconditions(tag))
        .orElseGet(() -> Response.ok(bytes, asset.type()))
        .tag(tag)
        .header("Cache-Control", "no-cache")
        .build();
  }
}
