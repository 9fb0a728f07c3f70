package io.pgreflex.web.api;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.VerifyAdmin.EntryVerdict;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The calls about the host as a whole. */
@MountedAt(ConsolePaths.API)
@Tag(name = "Host")
public class HostResource {
  private final Admin admin;

  public HostResource(Admin admin) {
    this.admin = admin;
  }

  @GET
  @Path("status")
  @Operation(summary = "Show how each source, query and reaction is doing")
  public List<EntryMetrics> status() {
    return admin.monitor().allMetrics();
  }

  @GET
  @Path("doctor")
  @Operation(summary = "Check every database and target, and change nothing")
  public List<Diagnosis> doctor() {
    return admin.doctor();
  }

  @POST
  @Path("verify")
  @Operation(summary = "Start to compare kept tables and the rows of queries with their sources")
  public List<EntryVerdict> verify(
      @RestQuery @Nullable String reaction, @RestQuery boolean repair) {
    return admin.verification(reaction).start(repair);
  }

  @GET
  @Path("verify")
  @Operation(summary = "Show the latest verification of each query and kept table")
  public List<EntryVerdict> verdicts(@RestQuery @Nullable String reaction) {
    return admin.verification(reaction).latest();
  }

  @POST
  @Path("definitions")
  @ResponseStatus(201)
  @Operation(summary = "Create lists of connections, sources, queries and reactions: all or none")
  @RequestBody(
      content = @Content(mediaType = APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
  public List<EntryJson> create(@Nullable String body) {
    List<Definition> definitions = RequestBodies.definitions(body);
    admin.create(definitions);
    return definitions.stream()
        .map(each -> EntryJson.of(admin.entry(each.category(), each.id()), admin))
        .toList();
  }

  @GET
  @Path("export")
  @Produces(ApiSupport.YAML_TYPE)
  @Operation(
      summary = "Give the file and what was made here as one config, with variables for secrets")
  public String export() {
    return admin.export();
  }

  @GET
  @Path("handlers")
  @Operation(summary = "List the handlers that a reaction may name")
  public List<String> handlers() {
    return admin.handlers();
  }

  @GET
  @Path("scripts")
  @Operation(summary = "List the scripts that a reaction may name")
  public List<String> scripts() {
    return admin.scripts();
  }
}
