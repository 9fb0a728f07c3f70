package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.ReplicationAdmin;
import io.pgreflex.host.definition.DefinitionCategory;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/** Sources, with the slots and publications of their databases. */
@Path(ApiSupport.ROOT + "/sources")
@Tag(name = "Sources")
public final class SourcesResource extends RunningEntryResource {
  public SourcesResource(Admin admin) {
    super(admin, DefinitionCategory.SOURCE);
  }

  @POST
  @Path("{id}/resync")
  @Operation(summary = "Go on across a gap: read the tables again, and deliver the difference")
  public ApiSupport.Report resync(
      @PathParam("id") String id, @QueryParam("confirm") boolean confirm) {
    require(id);
    ApiSupport.requireConfirmed(
        confirm,
        "This reads the tables again. After a gap, reactions that follow tables go on without the changes that were missed.");
    return new ApiSupport.Report(admin.resync(id));
  }

  @GET
  @Path("{id}/slots")
  @Operation(summary = "List the slots of its cluster")
  public List<ReplicationAdmin.SlotRow> slots(@PathParam("id") String id) {
    return database(id).slots();
  }

  @POST
  @Path("{id}/slots")
  @ResponseStatus(201)
  @Operation(summary = "Create a slot, or without a name the source's own")
  public ApiSupport.Report createSlot(
      @PathParam("id") String id, @QueryParam("name") @Nullable String name) {
    return new ApiSupport.Report(List.of("The slot " + database(id).createSlot(name) + " exists."));
  }

  @DELETE
  @Path("{id}/slots/{name}")
  @Operation(summary = "Drop a slot that is not in use")
  public void dropSlot(
      @PathParam("id") String id,
      @PathParam("name") String name,
      @QueryParam("confirm") boolean confirm) {
    ApiSupport.requireConfirmed(
        confirm, "This drops the slot " + name + ", with the changes that wait in it.");
    database(id).dropSlot(name, Confirmation.GIVEN);
  }

  @GET
  @Path("{id}/publications")
  @Operation(summary = "List the publications of its database")
  public List<ReplicationAdmin.PublicationRow> publications(@PathParam("id") String id) {
    return database(id).publications();
  }

  @POST
  @Path("{id}/publications")
  @ResponseStatus(201)
  @Operation(summary = "Create a publication of its tables, or without a name the source's own")
  public ApiSupport.Report createPublication(
      @PathParam("id") String id, @QueryParam("name") @Nullable String name) {
    return new ApiSupport.Report(
        database(id).createPublication(name).stream()
            .map(each -> "The publication " + each + " exists.")
            .toList());
  }

  @DELETE
  @Path("{id}/publications/{name}")
  @Operation(summary = "Drop a publication")
  public void dropPublication(
      @PathParam("id") String id,
      @PathParam("name") String name,
      @QueryParam("confirm") boolean confirm) {
    ApiSupport.requireConfirmed(
        confirm,
        "This drops the publication " + name + ". Whatever reads it misses changes from then on.");
    database(id).dropPublication(name, Confirmation.GIVEN);
  }

  private ReplicationAdmin database(String id) {
    return admin.replication(require(id).id());
  }
}
