package io.pgreflex.web.api;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Reactions. Their dead letters are in {@link DeadLetters}. */
@Path(Api.ROOT + "/reactions")
@Tag(name = "Reactions")
public final class Reactions extends Running {
  public Reactions(Admin admin) {
    super(admin, Category.REACTION);
  }

  @POST
  @Path("{id}/resync")
  @Operation(summary = "Start it as if it were new")
  public Api.Report resync(@PathParam("id") String id, @QueryParam("confirm") boolean confirm) {
    require(id);
    Api.requireConfirmed(
        confirm, "This removes the checkpoint, the backlog and the dead letters of " + id + ".");
    return new Api.Report(admin.startAfresh(id));
  }

  @POST
  @Path("{id}/acknowledge")
  @Operation(summary = "Stop showing that it has missed changes")
  public Api.Report acknowledge(@PathParam("id") String id) {
    return new Api.Report(admin.acknowledge(require(id).id()));
  }
}
