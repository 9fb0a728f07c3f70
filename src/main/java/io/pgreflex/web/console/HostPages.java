package io.pgreflex.web.console;

import static java.util.stream.Collectors.joining;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import io.pgreflex.web.console.Screen.Page;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The pages about the host as a whole. */
@Path("/console")
public final class HostPages {
  private final Admin admin;
  private final Screen screen;

  HostPages(Admin admin, Screen screen) {
    this.admin = admin;
    this.screen = screen;
  }

  @GET
  public Response overview() {
    return screen.page(
        new Page("overview", "Overview", "overview", Screen.LIVE),
        board -> {
          List<Concern> concerns = Triage.of(board);
          return Map.of(
              "verdict", verdict(board, concerns),
              "census", census(board),
              "concerns", concerns,
              "figures", board.nodes().isEmpty() ? List.of() : Figure.of(board),
              "graph", Graph.of(board));
        });
  }

  @GET
  @Path("doctor")
  public Response doctor() {
    return screen.page(new Page("doctor", "Doctor", "doctor", 0), board -> Map.of());
  }

  @GET
  @Path("doctor/findings")
  public Response findings() {
    return Screen.part("diagnosis", () -> Map.of("findings", Remark.of(admin.doctor())));
  }

  @GET
  @Path("export")
  public Response export() {
    return screen.page(
        new Page("export", "Export", "", 0), board -> Map.of("yaml", admin.export()));
  }

  private static String verdict(Board board, List<Concern> concerns) {
    if (!concerns.isEmpty()) {
      return Words.count(concerns.size(), "thing")
          + (concerns.size() == 1 ? " needs" : " need")
          + " attention";
    }
    if (board.nodes().isEmpty()) {
      return "Welcome";
    }
    boolean running = board.nodes().stream().allMatch(node -> node.state().equals("running"));
    return running ? "Everything is running" : "Nothing needs attention";
  }

  private static String census(Board board) {
    String counts =
        Stream.of(Category.SOURCE, Category.QUERY, Category.REACTION)
            .map(category -> Words.count(board.all(category).size(), category.toString()))
            .collect(joining(", "));
    boolean standby = board.nodes().stream().anyMatch(node -> node.reading().standby());
    return counts
        + (standby ? ". This host stands by, so rates and events are on the active one." : "");
  }
}
