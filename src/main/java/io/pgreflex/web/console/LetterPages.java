package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.Admin;
import io.pgreflex.host.Letters;
import io.pgreflex.web.console.Screen.Page;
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
@Path(LetterPages.PATH)
public final class LetterPages {
  static final String PATH = "/console/dead-letters";

  private static final int ROWS = 25;

  private final Admin admin;
  private final Screen screen;

  LetterPages(Admin admin, Screen screen) {
    this.admin = admin;
    this.screen = screen;
  }

  @GET
  public Response list(@RestQuery @Nullable String owner, @RestQuery long after) {
    return screen.page(
        new Page("letters", "Dead letters", "letters", Screen.SLOW),
        board -> {
          List<Letters.Summary> found = admin.letters(List.of(), owner, null).page(after, ROWS + 1);
          String filter = owner == null ? "" : "?owner=" + owner;
          return Map.of(
              "owner", requireNonNullElse(owner, ""),
              "owners", board.nodes().stream().filter(node -> node.letters() > 0).toList(),
              "letters",
                  found.stream().limit(ROWS).map(letter -> Parked.of(letter, board)).toList(),
              "actions", found.isEmpty() ? List.of() : forAll(owner, filter),
              "pager",
                  Action.pager(
                      PATH + filter,
                      after == 0,
                      found.size() > ROWS ? found.get(ROWS - 1).id() : null));
        });
  }

  @GET
  @Path("letter")
  public Response show(@RestQuery long id, @RestQuery @Nullable String source) {
    return screen.page(
        new Page("letter", "Dead letter " + id, "letters", Screen.SLOW),
        board -> {
          Letters all = admin.letters(List.of(), null, source);
          Optional<Letters.Summary> letter =
              all.page(id - 1, 1).stream().filter(first -> first.id() == id).findAny();
          if (letter.isEmpty()) {
            return Map.of("letter", false);
          }
          Event event = admin.letters(List.of(id), null, source).events().get(0);
          return Map.of(
              "letter", Parked.of(letter.get(), board),
              "eventId", event.id(),
              "committed", Words.date(event.commit().time()),
              "diff", Diff.of(event));
        });
  }

  @POST
  @Path("replay")
  public Response replay(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String owner,
      @RestQuery @Nullable String source,
      @RestQuery boolean force) {
    return Screen.act(
        () -> {
          Letters.Outcome outcome = admin.letters(id, owner, source).replay(force);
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
    return Screen.act(
        () ->
            "Discarded "
                + Words.count(admin.letters(id, owner, source).discard(), "dead letter")
                + ".");
  }

  private static List<Action> forAll(@Nullable String owner, String filter) {
    return List.of(
        Action.button("Replay all", PATH + "/replay" + filter),
        Action.risky(
            "Discard all",
            PATH + "/discard" + filter,
            "The failed events of %s are deleted, and never delivered. Those that only wait behind them go on."
                .formatted(requireNonNullElse(owner, "every reaction and query"))));
  }
}
