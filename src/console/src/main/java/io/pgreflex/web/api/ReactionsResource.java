package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Reactions. Their dead letters are in {@link DeadLettersResource}. */
@Path(ApiSupport.ROOT + "/reactions")
@Tag(name = "Reactions")
public final class ReactionsResource extends RunningEntryResource {
  public ReactionsResource(Admin admin) {
    super(admin, DefinitionCategory.REACTION);
  }

  @POST
  @Path("{id}/resync")
  @Operation(
      summary = "Start it as if it were new. A backfill sends rows again and deletes nothing")
  public ApiSupport.Report resync(@RestPath String id, @RestQuery boolean confirm) {
    require(id);
    return ApiSupport.confirmed(confirm, asking -> admin.startAfresh(id, asking));
  }

  @POST
  @Path("{id}/acknowledge")
  @Operation(summary = "Stop showing that it has missed changes")
  public ApiSupport.Report acknowledge(@RestPath String id) {
    return new ApiSupport.Report(admin.acknowledge(require(id).id()));
  }
}
