package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.HistoryPoint;
import io.pgreflex.host.monitor.HistorySpan;
import io.pgreflex.web.console.PageResponses.Page;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The page of one source, query or reaction, and its buttons. */
@Path("/console")
public final class EntryPages {
  private static final String NODE = "{plural:sources|queries|reactions}/{id}";

  private final Admin admin;
  private final PageResponses pages;

  EntryPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  @Path(NODE)
  public Response show(
      String plural,
      String id,
      @RestQuery @Nullable String span,
      @RestQuery @Nullable String after) {
    return pages.page(
        new Page("entry", id, "", PageResponses.LIVE),
        overview -> describe(overview, overview.named(plural, id), "day".equals(span), after));
  }

  @POST
  @Path(NODE + "/pause")
  public Response pause(String plural, String id) {
    return PageResponses.act(() -> String.join(" ", admin.setPaused(find(plural, id).id(), true)));
  }

  @POST
  @Path(NODE + "/resume")
  public Response resume(String plural, String id) {
    return PageResponses.act(() -> String.join(" ", admin.setPaused(find(plural, id).id(), false)));
  }

  @POST
  @Path(NODE + "/resync")
  public Response resync(String plural, String id) {
    return PageResponses.act(
        () -> {
          if (find(plural, id).is(DefinitionCategory.SOURCE)) {
            admin.resync(id);
          } else {
            admin.startAfresh(id);
          }
          return "The resync of " + id + " is asked for. Its page shows the progress.";
        });
  }

  @POST
  @Path(NODE + "/acknowledge")
  public Response acknowledge(String plural, String id) {
    return PageResponses.act(() -> String.join(" ", admin.acknowledge(find(plural, id).id())));
  }

  @POST
  @Path(NODE + "/delete")
  public Response delete(String plural, String id) {
    return PageResponses.attempt(
            () -> {
              EntryView node = find(plural, id);
              List<String> report =
                  admin.delete(node.entry().category(), id, node.is(DefinitionCategory.SOURCE));
              return PageResponses.goTo("/console", String.join(" ", report));
            })
        .build();
  }

  private EntryView find(String plural, String id) {
    return EntryOverview.of(admin).named(plural, id);
  }

  private Map<String, Object> describe(
      EntryOverview overview, EntryView node, boolean day, @Nullable String after) {
    Map<String, Object> data = new HashMap<>();
    data.put("node", node);
    data.put("about", about(node));
    data.put("detail", detail(node));
    data.put("follows", overview.followedBy(node));
    data.put("followers", overview.followersOf(node));
    data.put("actions", actions(node));
    data.put("concerns", OperatorAlerts.of(overview, node));
    data.put("figures", HeadlineFigure.of(node));
    data.put(
        "result",
        node.is(DefinitionCategory.QUERY) ? ResultTable.of(admin.monitor(), node, after) : false);
    data.put("day", day);
    data.put("charts", charts(node, day ? HistorySpan.DAY : HistorySpan.MINUTES));
    data.put("error", lastError(node));
    data.put(
        "events",
        admin.monitor().recent(node.kind(), node.id()).stream().map(RecentEvent::of).toList());
    data.put("standby", node.reading().standby());
    data.put("settings", node.entry().yaml());
    data.put("editable", node.entry().editable());
    return data;
  }

  private static String about(EntryView node) {
    String kind = node.is(DefinitionCategory.QUERY) ? "" : " of kind " + node.type();
    return StringUtils.capitalize(node.kind()) + kind + ".";
  }

  /** That of a failure is in its concern. */
  private static String detail(EntryView node) {
    return node.tone() == Severity.BAD ? "" : node.reading().detail();
  }

  private static List<PageAction> actions(EntryView node) {
    List<PageAction> actions = new ArrayList<>();
    if (!node.type().equals(EntryView.READER)) {
      actions.add(node.pauseOrResume());
    }
    if (node.canResync()) {
      actions.add(node.resync());
    }
    if (node.entry().editable()) {
      actions.add(node.delete());
    }
    return actions;
  }

  private List<HistoryChart> charts(EntryView node, HistorySpan span) {
    List<HistoryPoint> points = admin.monitor().history(node.kind(), node.id(), span);
    List<HistoryChart> charts = new ArrayList<>();
    if (!node.reading().standby()) {
      charts.add(HistoryChart.of("Throughput", points, HistoryPoint::perSecond, FigureText::rate));
      charts.add(
          HistoryChart.of("Latency", points, HistoryPoint::latencySeconds, FigureText::seconds));
    }
    if (!node.is(DefinitionCategory.QUERY)) {
      charts.add(HistoryChart.of("Lag", points, HistoryPoint::lagSeconds, FigureText::seconds));
    }
    if (node.reading().wal() != null) {
      charts.add(
          HistoryChart.of(
              "Retained WAL", points, HistoryPoint::retainedWalBytes, FigureText::bytes));
    }
    return charts;
  }

  private static Map<String, String> lastError(EntryView node) {
    EntryMetrics.Trouble error = node.reading().lastError();
    if (error == null || node.tone() == Severity.BAD) {
      return Map.of();
    }
    String when =
        error.at() == null
            ? ""
            : FigureText.since(error.at()) + " ago, " + FigureText.date(error.at());
    return Map.of("problem", error.problem(), "remedy", error.remedy(), "when", when);
  }
}
