package io.pgreflex.web.api;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.generate.DatabaseSurvey;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Looks at a database before anything is defined on it. POST keeps passwords out of URLs. */
@MountedAt(ConsolePaths.API + "/survey")
@Tag(name = "Connections")
public class SurveysResource {
  private final Admin admin;

  public SurveysResource(Admin admin) {
    this.admin = admin;
  }

  @POST
  @Operation(
      summary = "Test a connection, given by its keys or its name, and list its schemas and tables")
  @RequestBody(
      content = @Content(mediaType = APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
  public DatabaseSurvey tables(@Nullable String body) {
    return admin.survey(RequestBodies.keys(body));
  }

  @POST
  @Path("columns")
  @Operation(summary = "List the columns of one of those tables")
  @RequestBody(
      content = @Content(mediaType = APPLICATION_JSON, schema = @Schema(type = SchemaType.OBJECT)))
  public List<DatabaseSurvey.Attribute> columns(
      @RestQuery @DefaultValue("") String table, @Nullable String body) {
    List<DatabaseSurvey.Attribute> columns = admin.columns(RequestBodies.keys(body), table);
    if (columns.isEmpty()) {
      String remedy = "Give table as the survey names it, such as public.orders.";
      throw ApiSupport.refusal(404, "That database has no such table.", remedy);
    }
    return columns;
  }
}
