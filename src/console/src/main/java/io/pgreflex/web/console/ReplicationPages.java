package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses.Page;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The slots and publications where a source reads. */
@MountedAt("/console/replication")
public class ReplicationPages {
  private final Admin admin;
  private final PageResponses pages;

  ReplicationPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response show(@RestQuery @Nullable String source) {
    return pages.page(
        new Page("Slots and publications", "replication", PageResponses.SLOW_REFRESH),
        overview -> {
          List<String> sources =
              overview.all(DefinitionCategory.SOURCE).stream()
                  .filter(entry -> entry.type().equals("postgres"))
                  .map(EntryView::id)
                  .toList();
          if (sources.isEmpty()) {
            return PageTemplates.replication("", sources, null);
          }
          String chosen = requireNonNullElse(source, sources.get(0));
          String dropUrl = "/console/replication/drop?source=" + chosen + "&";
          var objects = ReplicationObjects.of(admin.replication(chosen), dropUrl);
          return PageTemplates.replication(chosen, sources, objects);
        });
  }

  @POST
  @Path("slot")
  public Response createSlot(@RestQuery String source, @RestForm String name) {
    return PageResponses.done(
        "The slot " + admin.replication(source).createSlot(name) + " keeps WAL from now on.");
  }

  @POST
  @Path("publication")
  public Response createPublication(@RestQuery String source, @RestForm String name) {
    List<String> created = admin.replication(source).createPublication(name);
    return PageResponses.done("Created " + FigureText.some(created) + ".");
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery String source,
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication) {
    return PageResponses.done(
        ReplicationObjects.drop(admin.replication(source), slot, publication));
  }
}
