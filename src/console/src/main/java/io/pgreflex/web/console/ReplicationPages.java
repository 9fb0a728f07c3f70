package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.web.console.PageResponses.Page;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The slots and publications where a source reads. */
@Path("/console/replication")
public final class ReplicationPages {
  private final Admin admin;
  private final PageResponses pages;

  ReplicationPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response show(@RestQuery @Nullable String source) {
    return pages.page(
        new Page("replication", "Slots and publications", "replication", PageResponses.SLOW),
        overview -> {
          List<String> sources =
              overview.all(DefinitionCategory.SOURCE).stream()
                  .filter(node -> node.type().equals("postgres"))
                  .map(EntryView::id)
                  .toList();
          if (sources.isEmpty()) {
            return Map.of("source", "");
          }
          String chosen = requireNonNullElse(source, sources.get(0));
          ReplicationObjects stock =
              ReplicationObjects.of(
                  admin.replication(chosen), "/console/replication/drop?source=" + chosen + "&");
          return Map.of("source", chosen, "sources", sources, "stock", stock);
        });
  }

  @POST
  @Path("slot")
  public Response createSlot(@RestQuery String source, @RestForm String name) {
    return PageResponses.act(
        () ->
            "The slot %s keeps WAL from now on."
                .formatted(admin.replication(source).createSlot(name)));
  }

  @POST
  @Path("publication")
  public Response createPublication(@RestQuery String source, @RestForm String name) {
    return PageResponses.act(
        () ->
            "Created " + FigureText.some(admin.replication(source).createPublication(name)) + ".");
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery String source,
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication) {
    return PageResponses.act(
        () -> ReplicationObjects.drop(admin.replication(source), slot, publication));
  }
}
