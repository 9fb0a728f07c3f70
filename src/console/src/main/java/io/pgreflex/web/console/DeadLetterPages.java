package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses.Page;
import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Dead letters. An action without an id is for all the letters of the owner, or of everyone. */
@MountedAt(DeadLetterPages.PATH)
public class DeadLetterPages {
  static final String PATH = "/console/dead-letters";

  private static final int ROWS = 25;

  private final Admin admin;
  private final PageResponses pages;

  DeadLetterPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response list(@RestQuery @Nullable String owner, @RestQuery long after) {
    var page = new Page("Dead letters", "letters", PageResponses.SLOW_REFRESH);
    return pages.page(page, overview -> list(overview, owner, after));
  }

  @GET
  @Path("letter")
  public Response show(@RestQuery long id, @RestQuery @Nullable String source) {
    var page = new Page("Dead letter " + id, "letters", PageResponses.SLOW_REFRESH);
    return pages.page(page, overview -> show(overview, id, source));
  }

  @POST
  @Path("replay")
  public Response replay(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String owner,
      @RestQuery @Nullable String source,
      @RestQuery boolean force) {
    var outcome = admin.letters(id, owner, source).replay(force);
    String report = String.join(" ", outcome.report());
    if (!outcome.complete()) {
      throw Fault.data(report, "");
    }
    return PageResponses.done(report.isEmpty() ? "There was nothing to replay." : report);
  }

  @POST
  @Path("discard")
  public Response discard(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String owner,
      @RestQuery @Nullable String source) {
    long discarded = admin.letters(id, owner, source).discard();
    return PageResponses.done("Discarded " + FigureText.count(discarded, "dead letter") + ".");
  }

  private TemplateInstance list(EntryOverview overview, @Nullable String owner, long after) {
    var found = admin.letters(List.of(), owner, null).page(after, ROWS + 1);
    String filter = owner == null ? "" : "?owner=" + owner;
    Long next = found.size() > ROWS ? found.get(ROWS - 1).id() : null;
    return PageTemplates.deadLetters(
        owner,
        overview.entries().stream().filter(entry -> entry.deadLetters() > 0).toList(),
        found.stream().limit(ROWS).map(letter -> DeadLetterView.of(letter, overview)).toList(),
        found.isEmpty() ? List.of() : forAll(owner, filter),
        PageAction.pager(PATH + filter, after == 0, next));
  }

  private TemplateInstance show(EntryOverview overview, long id, @Nullable String source) {
    var found = admin.letters(List.of(), null, source).page(id - 1, 1);
    if (found.isEmpty() || found.get(0).id() != id) {
      return PageTemplates.deadLetterGone();
    }
    Event event = admin.letters(List.of(id), null, source).events().get(0);
    var letter = DeadLetterView.of(found.get(0), overview);
    String committed = FigureText.date(event.commit().time());
    return PageTemplates.deadLetter(letter, event.id(), committed, RowDiff.of(event));
  }

  private static List<PageAction> forAll(@Nullable String owner, String filter) {
    String question =
        "The failed events of %s are deleted, and never delivered. Those that only wait behind them go on."
            .formatted(requireNonNullElse(owner, "every reaction and query"));
    return List.of(
        PageAction.button("Replay all", PATH + "/replay" + filter),
        PageAction.confirmed("Discard all", PATH + "/discard" + filter, question));
  }
}
