package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.BackfillAdmin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.HistoryPoint;
import io.pgreflex.host.monitor.HistorySpan;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses.Page;
import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The page of one source, query or reaction, and its buttons. */
@MountedAt("/console")
public class EntryPages {
  private static final String ENTRY = "{plural:sources|queries|reactions}/{id}";

  private final Admin admin;
  private final PageResponses pages;

  EntryPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  @Path(ENTRY)
  public Response show(
      String plural,
      String id,
      @RestQuery @Nullable String span,
      @RestQuery @Nullable String after) {
    return pages.page(
        new Page(id, "", PageResponses.FAST_REFRESH),
        overview -> describe(overview, overview.named(plural, id), "day".equals(span), after));
  }

  @POST
  @Path(ENTRY + "/{action:pause|resume}")
  public Response setPaused(String plural, String id, String action) {
    return PageResponses.done(admin.setPaused(find(plural, id).id(), action.equals("pause")));
  }

  @POST
  @Path(ENTRY + "/backfill/{action:start|pause|resume|cancel}")
  public Response backfill(String plural, String id, String action) {
    BackfillAdmin backfills = admin.backfills(find(plural, id).id(), List.of());
    List<String> report =
        switch (action) {
          case "start" -> backfills.start(null).report();
          case "pause" -> backfills.pause();
          case "resume" -> backfills.resume().report();
          default -> backfills.cancel(Confirmation.GIVEN).orElseThrow();
        };
    return PageResponses.done(report);
  }

  @POST
  @Path(ENTRY + "/resync")
  public Response resync(String plural, String id) {
    if (find(plural, id).is(DefinitionCategory.SOURCE)) {
      admin.resync(id);
    } else {
      admin.startAfresh(id, Confirmation.GIVEN);
    }
    return PageResponses.done(
        "The resync of " + id + " is asked for. Its page shows the progress.");
  }

  @POST
  @Path(ENTRY + "/acknowledge")
  public Response acknowledge(String plural, String id) {
    return PageResponses.done(admin.acknowledge(find(plural, id).id()));
  }

  @POST
  @Path(ENTRY + "/delete")
  public Response delete(String plural, String id) {
    EntryView entry = find(plural, id);
    List<String> report =
        admin.delete(entry.definition().category(), id, entry.is(DefinitionCategory.SOURCE));
    return PageResponses.redirect("/console", String.join(" ", report));
  }

  private EntryView find(String plural, String id) {
    return EntryOverview.of(admin).named(plural, id);
  }

  private TemplateInstance describe(
      EntryOverview overview, EntryView entry, boolean day, @Nullable String after) {
    return PageTemplates.entry(
        entry,
        overview,
        OperatorAlerts.of(overview, entry),
        HeadlineFigure.of(entry),
        entry.is(DefinitionCategory.QUERY) ? ResultTable.of(admin.monitor(), entry, after) : null,
        day,
        charts(entry, day ? HistorySpan.DAY : HistorySpan.MINUTES),
        admin.monitor().recent(entry.kind(), entry.id()).stream().map(RecentEvent::of).toList());
  }

  private List<HistoryChart> charts(EntryView entry, HistorySpan span) {
    List<HistoryPoint> points = admin.monitor().history(entry.kind(), entry.id(), span);
    List<HistoryChart> charts = new ArrayList<>();
    if (!entry.standby()) {
      charts.add(HistoryChart.of("Throughput", points, HistoryPoint::perSecond, FigureText::rate));
      charts.add(
          HistoryChart.of("Latency", points, HistoryPoint::latencySeconds, FigureText::seconds));
    }
    if (!entry.is(DefinitionCategory.QUERY)) {
      charts.add(HistoryChart.of("Lag", points, HistoryPoint::lagSeconds, FigureText::seconds));
    }
    if (entry.metrics().wal() != null) {
      charts.add(
          HistoryChart.of(
              "Retained WAL", points, HistoryPoint::retainedWalBytes, FigureText::bytes));
    }
    return charts;
  }
}
