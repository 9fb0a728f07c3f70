package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.ReplicationAdmin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.api.ApiSupport.Report;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Sources, with the slots and publications of their databases. */
@MountedAt(ConsolePaths.API + "/sources")
@Tag(name = "Sources")
public class SourcesResource extends RunningEntryResource {
  public SourcesResource(Admin admin) {
    super(admin, DefinitionCategory.SOURCE);
  }

  @POST
  @Path("{id}/resync")
  @Operation(summary = "Go on across a gap: read the tables again, and deliver the difference")
  public Report resync(@RestPath String id, @RestQuery boolean confirm) {
    require(id);
    ApiSupport.requireConfirmed(
        confirm,
        "This reads the tables again. After a gap, reactions that follow tables go on without the changes that were missed.");
    return new Report(admin.resync(id));
  }

  @GET
  @Path("{id}/slots")
  @Operation(summary = "List the slots of its cluster")
  public List<ReplicationAdmin.SlotRow> slots(@RestPath String id) {
    return database(id).slots();
  }

  @POST
  @Path("{id}/slots")
  @ResponseStatus(201)
  @Operation(summary = "Create a slot, or without a name the source's own")
  public Report createSlot(@RestPath String id, @RestQuery @Nullable String name) {
    return new Report(List.of("The slot " + database(id).createSlot(name) + " exists."));
  }

  @DELETE
  @Path("{id}/slots/{name}")
  @Operation(summary = "Drop a slot that is not in use")
  public void dropSlot(@RestPath String id, @RestPath String name, @RestQuery boolean confirm) {
    ApiSupport.requireConfirmed(
        confirm, "This drops the slot " + name + ", with the changes that wait in it.");
    database(id).dropSlot(name, Confirmation.GIVEN);
  }

  @GET
  @Path("{id}/publications")
  @Operation(summary = "List the publications of its database")
  public List<ReplicationAdmin.PublicationRow> publications(@RestPath String id) {
    return database(id).publications();
  }

  @POST
  @Path("{id}/publications")
  @ResponseStatus(201)
  @Operation(summary = "Create a publication of its tables, or without a name the source's own")
  public Report createPublication(@RestPath String id, @RestQuery @Nullable String name) {
    List<String> created = database(id).createPublication(name);
    return new Report(created.stream().map(it -> "The publication " + it + " exists.").toList());
  }

  @DELETE
  @Path("{id}/publications/{name}")
  @Operation(summary = "Drop a publication")
  public void dropPublication(
      @RestPath String id, @RestPath String name, @RestQuery boolean confirm) {
    ApiSupport.requireConfirmed(
        confirm,
        "This drops the publication " + name + ". Whatever reads it misses changes from then on.");
    database(id).dropPublication(name, Confirmation.GIVEN);
  }

  private ReplicationAdmin database(String id) {
    return admin.replication(require(id).id());
  }
}
