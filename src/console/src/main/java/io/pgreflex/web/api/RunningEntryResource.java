package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestPath;

/** The calls that sources, queries and reactions have, and connections do not. */
public abstract class RunningEntryResource extends DefinitionResource {
  RunningEntryResource(Admin admin, DefinitionCategory category) {
    super(admin, category);
  }

  @POST
  @Path("{id}/pause")
  @Operation(summary = "Hold its events until it is resumed, across restarts")
  public ApiSupport.Report pause(@RestPath String id) {
    return new ApiSupport.Report(admin.setPaused(require(id).id(), true));
  }

  @POST
  @Path("{id}/resume")
  @Operation(summary = "Let it catch up and go on")
  public ApiSupport.Report resume(@RestPath String id) {
    return new ApiSupport.Report(admin.setPaused(require(id).id(), false));
  }

  @GET
  @Path("{id}/events")
  @Operation(summary = "Show its last few events, the newest first. Long values are cut")
  public List<ChangeJson> events(@RestPath String id) {
    var recent = admin.monitor().recent(category.toString(), require(id).id());
    return recent.stream().map(ChangeJson::of).toList();
  }
}
