package io.pgreflex.web.console;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.web.ConsoleRequest;
import io.pgreflex.web.TokenGuard;
import io.quarkus.qute.EngineBuilder;
import io.quarkus.qute.HtmlEscaper;
import io.quarkus.qute.RawString;
import io.quarkus.qute.TemplateInstance;
import io.quarkus.qute.TemplateNode;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.function.Function;

/** Turns templates into the console's HTTP responses: whole pages, fragments and notices. */
@Singleton
public final class PageResponses {
  /**
   * @param section the link in the navigation that is marked as current
   * @param refreshSeconds 0 if the page does not refresh itself
   */
  record Page(String title, String section, int refreshSeconds) {}

  static final int FAST_REFRESH = 2;

  /** For a page that reads a database each time. */
  static final int SLOW_REFRESH = 10;

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final Admin admin;
  private final RoutingContext request;

  PageResponses(Admin admin, RoutingContext request) {
    this.admin = admin;
    this.request = request;
  }

  /** The user's project shares the engine, and its settings must not turn our escaping off. */
  static void alwaysEscape(@Observes EngineBuilder engine) {
    engine.addResultMapper(
        new HtmlEscaper(List.of()) {
          @Override
          public boolean appliesTo(TemplateNode.Origin origin, Object value) {
            String template = origin.getTemplateId();
            return !(value instanceof RawString)
                && (template.startsWith("pgreflex/") || template.startsWith("tags/pgreflex/"));
          }
        });
  }

  /** Renders a page in the common frame. A fault is shown in place of its content. */
  Response page(Page page, Function<EntryOverview, TemplateInstance> content) {
    EntryOverview overview = new EntryOverview(List.of());
    try {
      overview = EntryOverview.of(admin);
      return html(frame(page, overview, content.apply(overview))).build();
    } catch (Fault fault) {
      return html(frame(page, overview, PageTemplates.refusal(fault.problem(), fault.remedy())))
          .status(fault.kind() == Fault.Kind.CONFIG ? 404 : 409)
          .build();
    }
  }

  /** Reports an action that succeeded, and makes the page refresh. */
  static Response done(String report) {
    return notice(Severity.GOOD, report).build();
  }

  static Response done(List<String> report) {
    return done(String.join(" ", report));
  }

  /** Reports why an action or a fragment failed, and makes the page refresh. */
  public static Response refused(RuntimeException failure) {
    return notice(Severity.BAD, requireNonNull(failure.getMessage())).status(409).build();
  }

  /** Sends the browser to another page, which shows the report as a notice. */
  static Response redirect(String url, String report) {
    return secured(report, "text/plain")
        .header("HX-Redirect", ConsoleRequest.current().base() + url)
        .build();
  }

  static Response.ResponseBuilder html(TemplateInstance template) {
    return secured(template.render(), "text/html");
  }

  private static Response.ResponseBuilder secured(String body, String type) {
    return Response.ok(body, type + ";charset=UTF-8")
        .header("Content-Security-Policy", POLICY)
        .header("Cache-Control", "no-store");
  }

  private static Response.ResponseBuilder notice(Severity severity, String text) {
    return html(PageTemplates.notice(severity, text)).header("HX-Trigger", "acted");
  }

  private TemplateInstance frame(Page page, EntryOverview overview, TemplateInstance content) {
    return PageTemplates.page(
        page,
        overview.failing(),
        FigureText.count(overview.deadLetters()),
        JsonObject.of(TokenGuard.CSRF_HEADER, TokenGuard.csrf(request)).encode(),
        new RawString(content.render()));
  }
}
