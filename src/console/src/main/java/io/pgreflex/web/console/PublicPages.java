package io.pgreflex.web.console;

import io.pgreflex.web.MountedAt;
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
@MountedAt("/console")
public class PublicPages {
  private static final String FOLDER = "io/pgreflex/web/console/assets/";
  private static final Map<String, String> TYPES =
      Map.of(
          "console.css", "text/css",
          "console.js", "text/javascript",
          "icon.svg", "image/svg+xml",
          "htmx.min.js", "text/javascript");

  @GET
  @Path("sign-in")
  public Response signIn(@RestQuery boolean failed) {
    return PageResponses.html(PageTemplates.signIn(failed)).build();
  }

  @GET
  @Path("assets/{name}")
  public Response asset(String name, Request request) throws IOException {
    String type = TYPES.get(name);
    if (type == null) {
      throw new NotFoundException();
    }
    byte[] bytes = IOUtils.resourceToByteArray(FOLDER + name, PublicPages.class.getClassLoader());
    var tag = new EntityTag(Integer.toHexString(Arrays.hashCode(bytes)));
    return Optional.ofNullable(request.evaluatePreconditions(tag))
        .orElseGet(() -> Response.ok(bytes, type))
        .tag(tag)
        .header("Cache-Control", "no-cache")
        .build();
  }
}
