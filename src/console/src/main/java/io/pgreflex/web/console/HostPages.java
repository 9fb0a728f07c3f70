package io.pgreflex.web.console;

import static java.util.stream.Collectors.joining;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses.Page;
import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.stream.Stream;

/** The pages about the host as a whole. */
@MountedAt("/console")
public class HostPages {
  private final Admin admin;
  private final PageResponses pages;

  HostPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response overview() {
    return pages.page(
        new Page("Overview", "overview", PageResponses.FAST_REFRESH), HostPages::overview);
  }

  @GET
  @Path("doctor")
  public Response doctor() {
    return pages.page(new Page("Doctor", "doctor", 0), overview -> PageTemplates.doctor());
  }

  @GET
  @Path("doctor/findings")
  public Response findings() {
    return PageResponses.html(PageTemplates.findings(DoctorLine.of(admin.doctor()))).build();
  }

  @GET
  @Path("export")
  public Response export() {
    return pages.page(new Page("Export", "", 0), overview -> PageTemplates.export(admin.export()));
  }

  private static TemplateInstance overview(EntryOverview overview) {
    List<OperatorAlert> alerts = OperatorAlerts.of(overview);
    List<HeadlineFigure> figures =
        overview.entries().isEmpty() ? List.of() : HeadlineFigure.of(overview);
    return PageTemplates.overview(
        headline(overview, alerts), counts(overview), alerts, figures, OverviewGraph.of(overview));
  }

  private static String headline(EntryOverview overview, List<OperatorAlert> alerts) {
    if (!alerts.isEmpty()) {
      String verb = alerts.size() == 1 ? " needs" : " need";
      return FigureText.count(alerts.size(), "thing") + verb + " attention";
    }
    if (overview.entries().isEmpty()) {
      return "Welcome";
    }
    boolean running =
        overview.entries().stream().allMatch(entry -> entry.state().equals("running"));
    return running ? "Everything is running" : "Nothing needs attention";
  }

  private static String counts(EntryOverview overview) {
    String counts =
        Stream.of(DefinitionCategory.SOURCE, DefinitionCategory.QUERY, DefinitionCategory.REACTION)
            .map(category -> FigureText.count(overview.all(category).size(), category.toString()))
            .collect(joining(", "));
    boolean standby = overview.entries().stream().anyMatch(entry -> entry.metrics().standby());
    return counts
        + (standby ? ". This host stands by, so rates and events are on the active one." : "");
  }
}
