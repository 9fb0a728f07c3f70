package io.pgreflex.web.console;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.web.TokenGuard;
import static java.util.Objects.requireNonNull;

import io.quarkus.qute.RawString;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes the console's answers. A fault is shown in place of what was asked for. */
@Singleton
final class PageResponses {
  /**
   * @param section the entry of the navigation that it belongs to
   * @param every the seconds between refreshes, or 0 for none
   */
  record Page(String template, String title, String section, int every) {}

  static final int LIVE = 2;

  /** For a page that reads a database each time. */
  static final int SLOW = 10;

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final Admin admin;
  private final RoutingContext request;

  PageResponses(Admin admin, RoutingContext request) {
    this.admin = admin;
    this.request = request;
  }

  Response page(Page page, Function<EntryOverview, Map<String, ?>> data) {
    EntryOverview overview = new EntryOverview(List.of());
    try {
      overview = EntryOverview.of(admin);
      return html(
              200,
              frame(page, overview, PageTemplates.render(page.template(), data.apply(overview))))
          .build();
    } catch (Fault fault) {
      String refusal =
          PageTemplates.render(
              "refusal", Map.of("problem", fault.problem(), "remedy", fault.remedy()));
      return html(fault.kind() == Fault.Kind.CONFIG ? 404 : 409, frame(page, overview, refusal))
          .build();
    }
  }

  /** A part of a page, which goes where the element that asked for it says. */
  static Response part(String template, Supplier<Map<String, ?>> data) {
    return attempt(() -> html(200, PageTemplates.render(template, data.get()))).build();
  }

  /** Does something, says in a notice what came of it, and has the page refreshed. */
  static Response act(Supplier<String> work) {
    return attempt(() -> notice(Severity.GOOD, work.get())).header("HX-Trigger", "acted").build();
  }

  static Response.ResponseBuilder attempt(Supplier<Response.ResponseBuilder> work) {
    try {
      return work.get();
    } catch (Fault | BadSetting refusal) {
      return notice(Severity.BAD, requireNonNull(refusal.getMessage())).status(409);
    }
  }

  /** The next page shows the news in a notice. */
  static Response.ResponseBuilder goTo(String url, String news) {
    return html(200, news).type("text/plain;charset=UTF-8").header("HX-Redirect", url);
  }

  static Response.ResponseBuilder html(int status, String body) {
    return Response.status(status)
        .entity(body)
        .type("text/html;charset=UTF-8")
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Cache-Control", "no-store");
  }

  private static Response.ResponseBuilder notice(Severity tone, String text) {
    return html(200, PageTemplates.render("notice", Map.of("tone", tone, "text", text)));
  }

  private String frame(Page page, EntryOverview overview, String content) {
    return PageTemplates.render(
        "parts/page",
        Map.of(
            "title", page.title(),
            "section", page.section(),
            "every", page.every(),
            "failing", overview.failing(),
            "parked", FigureText.count(overview.letters()),
            "csrf", JsonObject.of(TokenGuard.CSRF_HEADER, TokenGuard.csrf(request)).encode(),
            "content", new RawString(content)));
  }
}
