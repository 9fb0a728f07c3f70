package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The calls that sources, queries and reactions have, and connections do not. */
public abstract class RunningEntryResource extends DefinitionResource {
  RunningEntryResource(Admin admin, DefinitionCategory category) {
    super(admin, category);
  }

  @POST
  @Path("{id}/pause")
  @Operation(summary = "Hold its events until it is resumed, across restarts")
  public ApiSupport.Report pause(@PathParam("id") String id) {
    return new ApiSupport.Report(admin.setPaused(require(id).id(), true));
  }

  @POST
  @Path("{id}/resume")
  @Operation(summary = "Let it catch up and go on")
  public ApiSupport.Report resume(@PathParam("id") String id) {
    return new ApiSupport.Report(admin.setPaused(require(id).id(), false));
  }

  @GET
  @Path("{id}/events")
  @Operation(summary = "Show its last few events, the newest first. Long values are cut")
  public List<ChangeJson> events(@PathParam("id") String id) {
    return admin.monitor().recent(category.toString(), require(id).id()).stream()
        .map(ChangeJson::of)
        .toList();
  }
}
