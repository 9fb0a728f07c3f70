package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import io.pgreflex.web.console.Screen.Page;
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
  private final Screen screen;

  ReplicationPages(Admin admin, Screen screen) {
    this.admin = admin;
    this.screen = screen;
  }

  @GET
  public Response show(@RestQuery @Nullable String source) {
    return screen.page(
        new Page("replication", "Slots and publications", "replication", Screen.SLOW),
        board -> {
          List<String> sources =
              board.all(Category.SOURCE).stream()
                  .filter(node -> node.type().equals("postgres"))
                  .map(Node::id)
                  .toList();
          if (sources.isEmpty()) {
            return Map.of("source", "");
          }
          String chosen = requireNonNullElse(source, sources.get(0));
          Stock stock =
              Stock.of(
                  admin.replicated(chosen), "/console/replication/drop?source=" + chosen + "&");
          return Map.of("source", chosen, "sources", sources, "stock", stock);
        });
  }

  @POST
  @Path("slot")
  public Response createSlot(@RestQuery String source, @RestForm String name) {
    return Screen.act(
        () ->
            "The slot %s keeps WAL from now on."
                .formatted(admin.replicated(source).createSlot(name)));
  }

  @POST
  @Path("publication")
  public Response createPublication(@RestQuery String source, @RestForm String name) {
    return Screen.act(
        () -> "Created " + Words.some(admin.replicated(source).createPublication(name)) + ".");
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery String source,
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication) {
    return Screen.act(() -> Stock.drop(admin.replicated(source), slot, publication));
  }
}
