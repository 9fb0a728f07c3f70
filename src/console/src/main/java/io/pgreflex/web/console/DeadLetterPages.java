package io.pgreflex.web.console;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.web.console.PageResponses.Page;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Dead letters. An action without an id is for all the letters of the owner, or of everyone. */
@Path(DeadLetterPages.PATH)
public final class DeadLetterPages {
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
    return pages.page(
        new Page("letters", "Dead letters", "letters", PageResponses.SLOW),
        overview -> {
          List<DeadLetterAdmin.Summary> found =
              admin.letters(List.of(), owner, null).page(after, ROWS + 1);
          String filter = owner == null ? "" : "?owner=" + owner;
          return Map.of(
              "owner", requireNonNullElse(owner, ""),
              "owners", overview.nodes().stream().filter(node -> node.letters() > 0).toList(),
              "letters",
                  found.stream()
                      .limit(ROWS)
                      .map(letter -> DeadLetterView.of(letter, overview))
                      .toList(),
              "actions", found.isEmpty() ? List.of() : forAll(owner, filter),
              "pager",
                  PageAction.pager(
                      PATH + filter,
                      after == 0,
                      found.size() > ROWS ? found.get(ROWS - 1).id() : null));
        });
  }

  @GET
  @Path("letter")
  public Response show(@RestQuery long id, @RestQuery @Nullable String source) {
    return pages.page(
        new Page("letter", "Dead letter " + id, "letters", PageResponses.SLOW),
        overview -> {
          DeadLetterAdmin all = admin.letters(List.of(), null, source);
          Optional<DeadLetterAdmin.Summary> letter =
              all.page(id - 1, 1).stream().filter(first -> first.id() == id).findAny();
          if (letter.isEmpty()) {
            return Map.of("letter", false);
          }
          Event event = admin.letters(List.of(id), null, source).events().get(0);
          return Map.of(
              "letter", DeadLetterView.of(letter.get(), overview),
              "eventId", event.id(),
              "committed", FigureText.date(event.commit().time()),
              "diff", RowDiff.of(event));
        });
  }

  @POST
  @Path("replay")
  public Response replay(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String owner,
      @RestQuery @Nullable String source,
      @RestQuery boolean force) {
    return PageResponses.act(
        () -> {
          DeadLetterAdmin.Outcome outcome = admin.letters(id, owner, source).replay(force);
          String report = String.join(" ", outcome.report());
          if (!outcome.complete()) {
            throw new Fault(Fault.Kind.DATA, report, "");
          }
          return report.isEmpty() ? "There was nothing to replay." : report;
        });
  }

  @POST
  @Path("discard")
  public Response discard(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String owner,
      @RestQuery @Nullable String source) {
    return PageResponses.act(
        () ->
            "Discarded "
                + FigureText.count(admin.letters(id, owner, source).discard(), "dead letter")
                + ".");
  }

  private static List<PageAction> forAll(@Nullable String owner, String filter) {
    return List.of(
        PageAction.button("Replay all", PATH + "/replay" + filter),
        PageAction.risky(
            "Discard all",
            PATH + "/discard" + filter,
            "The failed events of %s are deleted, and never delivered. Those that only wait behind them go on."
                .formatted(requireNonNullElse(owner, "every reaction and query"))));
  }
}
