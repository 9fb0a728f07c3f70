package io.pgreflex.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Serves the API's description, which the build writes apart from the application's own. */
@MountedAt(ConsolePaths.API + "/openapi")
@Tag(name = "Host")
public class OpenApiResource {
  /** The resource's name, without the ending json or yaml. */
  public static final String DOCUMENT = "io/pgreflex/web/api/openapi.";

  @GET
  @Operation(summary = "Describe every call, in YAML or with format=json")
  public Response describe(@RestQuery @Nullable String format) throws IOException {
    String accept = ApiSupport.header("Accept");
    boolean json =
        format == null ? accept.contains("application/json") : format.equalsIgnoreCase("json");
    // In dev mode, our own class loader does not see what the build has generated.
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    String text = IOUtils.resourceToString(DOCUMENT + (json ? "json" : "yaml"), UTF_8, loader);
    return Response.ok(text, json ? ResponseBodies.JSON_TYPE : ApiSupport.YAML_TYPE).build();
  }
}
