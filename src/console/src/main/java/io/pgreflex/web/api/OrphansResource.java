package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** The entries that have left the config, and whose saved state is kept. */
@MountedAt(ConsolePaths.API + "/orphans")
@Tag(name = "Orphans")
public class OrphansResource {
  private final Admin admin;

  public OrphansResource(Admin admin) {
    this.admin = admin;
  }

  @GET
  @Operation(summary = "List the entries that have left the config and still have saved state")
  public List<Orphan> list() {
    return admin.orphans();
  }

  @DELETE
  @Path("{id}")
  @Operation(summary = "Forget one: remove its saved state, slot and publications")
  public ApiSupport.Report forget(@RestPath String id, @RestQuery boolean confirm) {
    return ApiSupport.confirmed(
        confirm,
        asking -> {
          List<String> report = new ArrayList<>();
          var reporting =
              new Confirmation(asking.ask(), what -> report.add("Removed " + what + "."));
          return admin.forget(id, null, reporting) ? Optional.of(report) : Optional.empty();
        });
  }
}
