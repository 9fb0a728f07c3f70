package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.BackfillAdmin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.HttpHeaders;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Reactions. Their dead letters are in {@link DeadLettersResource}. */
@MountedAt(ConsolePaths.API + "/reactions")
@Tag(name = "Reactions")
public class ReactionsResource extends RunningEntryResource {
  public ReactionsResource(Admin admin) {
    super(admin, DefinitionCategory.REACTION);
  }

  @GET
  @Path("{id}/backfill")
  @Operation(summary = "Show the latest backfill of each of its tables and queries")
  public List<BackfillAdmin.TableProgress> backfillProgress(
      @RestPath String id, @RestQuery List<String> table) {
    return backfills(id, table).progress();
  }

  @POST
  @Path("{id}/backfill")
  @Operation(
      summary =
          "Send it the rows of its tables and queries again. Its backlog and dead letters stay")
  public ApiSupport.Report backfill(
      @RestPath String id,
      @RestQuery List<String> table,
      @RestQuery @Nullable String where,
      HttpHeaders headers) {
    if (headers.getLength() > 0) {
      // Ignoring a condition in the body would send every row.
      throw ApiSupport.refusal(
          400, "This call takes no body.", "Give table and where in the query string.");
    }
    return new ApiSupport.Report(backfills(id, table).start(where).report());
  }

  @POST
  @Path("{id}/backfill/pause")
  @Operation(summary = "Hold its unfinished backfills. Changes go on")
  public ApiSupport.Report pauseBackfill(@RestPath String id, @RestQuery List<String> table) {
    return new ApiSupport.Report(backfills(id, table).pause());
  }

  @POST
  @Path("{id}/backfill/resume")
  @Operation(summary = "Let its paused backfills go on")
  public ApiSupport.Report resumeBackfill(@RestPath String id, @RestQuery List<String> table) {
    return new ApiSupport.Report(backfills(id, table).resume().report());
  }

  @POST
  @Path("{id}/backfill/cancel")
  @Operation(summary = "End its unfinished backfills. An automatic one needs confirm=true")
  public ApiSupport.Report cancelBackfill(
      @RestPath String id, @RestQuery List<String> table, @RestQuery boolean confirm) {
    return ApiSupport.confirmed(confirm, backfills(id, table)::cancel);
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

  private BackfillAdmin backfills(String id, List<String> tables) {
    return admin.backfills(require(id).id(), tables);
  }
}
