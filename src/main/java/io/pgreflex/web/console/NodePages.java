package io.pgreflex.web.console;

import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.monitor.Point;
import io.pgreflex.host.monitor.Reading;
import io.pgreflex.host.monitor.Span;
import io.pgreflex.web.console.Screen.Page;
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
public final class NodePages {
  private static final String NODE = "{plural:sources|queries|reactions}/{id}";

  private final Admin admin;
  private final Screen screen;

  NodePages(Admin admin, Screen screen) {
    this.admin = admin;
    this.screen = screen;
  }

  @GET
  @Path(NODE)
  public Response show(
      String plural,
      String id,
      @RestQuery @Nullable String span,
      @RestQuery @Nullable String after) {
    return screen.page(
        new Page("entry", id, "", Screen.LIVE),
        board -> describe(board, board.named(plural, id), "day".equals(span), after));
  }

  @POST
  @Path(NODE + "/pause")
  public Response pause(String plural, String id) {
    return Screen.act(() -> String.join(" ", admin.setPaused(find(plural, id).id(), true)));
  }

  @POST
  @Path(NODE + "/resume")
  public Response resume(String plural, String id) {
    return Screen.act(() -> String.join(" ", admin.setPaused(find(plural, id).id(), false)));
  }

  @POST
  @Path(NODE + "/resync")
  public Response resync(String plural, String id) {
    return Screen.act(
        () -> {
          if (find(plural, id).is(Category.SOURCE)) {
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
    return Screen.act(() -> String.join(" ", admin.acknowledge(find(plural, id).id())));
  }

  @POST
  @Path(NODE + "/delete")
  public Response delete(String plural, String id) {
    return Screen.attempt(
            () -> {
              Node node = find(plural, id);
              List<String> report =
                  admin.delete(node.entry().category(), id, node.is(Category.SOURCE));
              return Screen.goTo("/console", String.join(" ", report));
            })
        .build();
  }

  private Node find(String plural, String id) {
    return Board.of(admin).named(plural, id);
  }

  private Map<String, Object> describe(
      Board board, Node node, boolean day, @Nullable String after) {
    Map<String, Object> data = new HashMap<>();
    data.put("node", node);
    data.put("about", about(node));
    data.put("detail", detail(node));
    data.put("follows", board.followedBy(node));
    data.put("followers", board.followersOf(node));
    data.put("actions", actions(node));
    data.put("concerns", Triage.of(board, node));
    data.put("figures", Figure.of(node));
    data.put(
        "result", node.is(Category.QUERY) ? ResultTable.of(admin.monitor(), node, after) : false);
    data.put("day", day);
    data.put("charts", charts(node, day ? Span.DAY : Span.MINUTES));
    data.put("error", lastError(node));
    data.put(
        "events",
        admin.monitor().recent(node.kind(), node.id()).stream().map(Happening::of).toList());
    data.put("standby", node.reading().standby());
    data.put("settings", node.entry().yaml());
    data.put("editable", node.entry().editable());
    return data;
  }

  private static String about(Node node) {
    String kind = node.is(Category.QUERY) ? "" : " of kind " + node.type();
    return StringUtils.capitalize(node.kind()) + kind + ".";
  }

  /** That of a failure is in its concern. */
  private static String detail(Node node) {
    return node.tone() == Tone.BAD ? "" : node.reading().detail();
  }

  private static List<Action> actions(Node node) {
    List<Action> actions = new ArrayList<>();
    if (!node.type().equals(Node.READER)) {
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

  private List<Chart> charts(Node node, Span span) {
    List<Point> points = admin.monitor().history(node.kind(), node.id(), span);
    List<Chart> charts = new ArrayList<>();
    if (!node.reading().standby()) {
      charts.add(Chart.of("Throughput", points, Point::perSecond, Words::rate));
      charts.add(Chart.of("Latency", points, Point::latencySeconds, Words::seconds));
    }
    if (!node.is(Category.QUERY)) {
      charts.add(Chart.of("Lag", points, Point::lagSeconds, Words::seconds));
    }
    if (node.reading().wal() != null) {
      charts.add(Chart.of("Retained WAL", points, Point::retainedWalBytes, Words::bytes));
    }
    return charts;
  }

  private static Map<String, String> lastError(Node node) {
    Reading.Trouble error = node.reading().lastError();
    if (error == null || node.tone() == Tone.BAD) {
      return Map.of();
    }
    String when =
        error.at() == null ? "" : Words.since(error.at()) + " ago, " + Words.date(error.at());
    return Map.of("problem", error.problem(), "remedy", error.remedy(), "when", when);
  }
}
