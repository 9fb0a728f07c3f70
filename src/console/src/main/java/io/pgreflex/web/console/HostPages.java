package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import static java.util.stream.Collectors.joining;

import io.pgreflex.web.console.PageResponses.Page;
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
  private final PageResponses pages;

  HostPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response overview() {
    return pages.page(
        new Page("overview", "Overview", "overview", PageResponses.LIVE),
        overview -> {
          List<OperatorAlert> concerns = OperatorAlerts.of(overview);
          return Map.of(
              "verdict", verdict(overview, concerns),
              "census", census(overview),
              "concerns", concerns,
              "figures", overview.nodes().isEmpty() ? List.of() : HeadlineFigure.of(overview),
              "graph", OverviewGraph.of(overview));
        });
  }

  @GET
  @Path("doctor")
  public Response doctor() {
    return pages.page(new Page("doctor", "Doctor", "doctor", 0), overview -> Map.of());
  }

  @GET
  @Path("doctor/findings")
  public Response findings() {
    return PageResponses.part("diagnosis", () -> Map.of("findings", DoctorLine.of(admin.doctor())));
  }

  @GET
  @Path("export")
  public Response export() {
    return pages.page(
        new Page("export", "Export", "", 0), overview -> Map.of("yaml", admin.export()));
  }

  private static String verdict(EntryOverview overview, List<OperatorAlert> concerns) {
    if (!concerns.isEmpty()) {
      return FigureText.count(concerns.size(), "thing")
          + (concerns.size() == 1 ? " needs" : " need")
          + " attention";
    }
    if (overview.nodes().isEmpty()) {
      return "Welcome";
    }
    boolean running = overview.nodes().stream().allMatch(node -> node.state().equals("running"));
    return running ? "Everything is running" : "Nothing needs attention";
  }

  private static String census(EntryOverview overview) {
    String counts =
        Stream.of(DefinitionCategory.SOURCE, DefinitionCategory.QUERY, DefinitionCategory.REACTION)
            .map(category -> FigureText.count(overview.all(category).size(), category.toString()))
            .collect(joining(", "));
    boolean standby = overview.nodes().stream().anyMatch(node -> node.reading().standby());
    return counts
        + (standby ? ". This host stands by, so rates and events are on the active one." : "");
  }
}
