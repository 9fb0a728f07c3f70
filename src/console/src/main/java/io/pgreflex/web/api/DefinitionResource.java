package io.pgreflex.web.api;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.ConsoleRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The calls that connections, sources, queries and reactions have in common. */
public abstract class DefinitionResource {
  final Admin admin;
  final DefinitionCategory category;

  DefinitionResource(Admin admin, DefinitionCategory category) {
    this.admin = admin;
    this.category = category;
  }

  @GET
  @Operation(summary = "List those of the file and those made here")
  public List<EntryJson> list() {
    return admin.entries(category).stream().map(entry -> EntryJson.of(entry, admin)).toList();
  }

  @GET
  @Path("{id}")
  @Operation(summary = "Show one, with its secrets hidden")
  public EntryJson show(@RestPath String id) {
    return EntryJson.of(require(id), admin);
  }

  @POST
  @ResponseStatus(201)
  @Operation(summary = "Create one, from the keys that it would have in the config")
  @RequestBody(
      content = @Content(mediaType = APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
  public EntryJson create(@Nullable String body) {
    Definition definition = Definition.of(category, RequestBodies.keys(body));
    admin.create(List.of(definition));
    return show(definition.id());
  }

  @PUT
  @Path("{id}")
  @Operation(summary = "Replace all of its keys. A secret that is sent as it was shown is kept")
  @RequestBody(
      content = @Content(mediaType = APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
  public EntryJson change(@RestPath String id, @Nullable String body) {
    require(id);
    Definition given = Definition.of(category, RequestBodies.keys(body));
    if (!given.id().isEmpty() && !given.id().equals(id)) {
      throw ApiSupport.refusal(
          400, "An id cannot be changed.", "Create another, and delete this one.");
    }
    admin.change(new Definition(category, id, given.keys()));
    return show(id);
  }

  @DELETE
  @Path("{id}")
  @Operation(summary = "Delete one that was made here. A source also needs slot=drop or slot=keep")
  public ApiSupport.Report delete(
      @RestPath String id, @RestQuery boolean confirm, @RestQuery @DefaultValue("") String slot) {
    boolean editable = require(id).editable();
    boolean slotDecided = slot.equals("drop") || slot.equals("keep");
    if (category == DefinitionCategory.SOURCE && editable && !slotDecided) {
      throw ApiSupport.refusal(
          428,
          "A slot that nobody reads keeps WAL until the disk is full.",
          "Send confirm=true with slot=drop to remove the source's slot, publications and state, or with slot=keep.");
    }
    if (editable) {
      ApiSupport.requireConfirmed(
          confirm, "This deletes the %s %s, with all that waits for it.".formatted(category, id));
    }
    return new ApiSupport.Report(admin.delete(category, id, slot.equals("drop")));
  }

  DefinitionView require(String id) {
    String problem = "There is no %s %s.".formatted(category, id);
    String root = ConsoleRequest.current().base() + ConsolePaths.API;
    String remedy = "GET %s/%s lists them.".formatted(root, category.plural());
    return admin.find(category, id).orElseThrow(() -> ApiSupport.refusal(404, problem, remedy));
  }
}
