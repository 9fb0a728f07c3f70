package io.pgreflex.web.console;

import io.pgreflex.host.Admin;
import io.pgreflex.host.Replicated;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.generate.Preview;
import io.pgreflex.host.generate.Survey;
import io.pgreflex.web.console.Screen.Page;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The new-trigger form. Each step posts all of its fields, so the host keeps no draft. */
@Path("/console/new")
public final class TriggerPages {
  private final Admin admin;
  private final Screen screen;

  TriggerPages(Admin admin, Screen screen) {
    this.admin = admin;
    this.screen = screen;
  }

  @GET
  public Response form() {
    return screen.page(
        new Page("new", "New trigger", "", 0), board -> Map.of("connections", connections()));
  }

  @POST
  @Path("connect")
  public Response connect(@RestQuery boolean test, MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return test || form.reusesConnection()
        ? Screen.part("new-steps", () -> steps(form))
        : Screen.part("new-waiting", Map::of);
  }

  @POST
  @Path("columns")
  public Response columns(
      @RestQuery @DefaultValue("") String table, MultivaluedMap<String, String> fields) {
    Map<String, Object> connection = new TriggerForm(fields).connection();
    return Screen.part(
        "new-columns",
        () ->
            Map.of("table", table, "columns", Survey.columns(admin.connection(connection), table)));
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication,
      MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return Screen.attempt(
            () -> {
              Stock.drop(replicated(form), slot, publication);
              String stock = Templates.render("new-stock", Map.of("stock", stock(form)));
              return Screen.html(200, stock).header("HX-Retarget", "#stock");
            })
        .build();
  }

  @POST
  @Path("review")
  public Response review(MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return Screen.attempt(() -> review(form, Preview.of(admin.trial(form.source())))).build();
  }

  @POST
  public Response create(MultivaluedMap<String, String> fields) {
    return Screen.attempt(() -> create(new TriggerForm(fields))).build();
  }

  private Response.ResponseBuilder create(TriggerForm form) {
    Optional<String> feed = form.feed();
    List<Definition> trigger;
    if (feed.isPresent()) {
      boolean query =
          Board.of(admin).all(Category.QUERY).stream().map(Node::id).anyMatch(feed.get()::equals);
      trigger = List.of(form.reaction(query ? Category.QUERY : Category.SOURCE, feed.get()));
    } else {
      Definition source = form.source();
      Definition reaction = form.reaction(Category.SOURCE, source.id());
      Preview preview = Preview.of(admin.trial(source));
      if (!preview.isSound()) {
        return review(form, preview).status(409);
      }
      trigger = List.of(source, reaction);
    }
    var target = new Preview(admin.examine(form.id(), trigger), "");
    if (!target.isSound()) {
      return review(form, target).status(409);
    }
    admin.create(trigger);
    return Screen.goTo(
        "/console/reactions/" + form.id(),
        "The trigger is created. Change a row, and it appears here.");
  }

  private static Response.ResponseBuilder review(TriggerForm form, Preview preview) {
    var data =
        Map.of(
            "findings",
            Remark.of(preview.findings()),
            "script",
            preview.script(),
            "name",
            form.id());
    return Screen.html(200, Templates.render("new-review", data));
  }

  private Map<String, ?> steps(TriggerForm form) {
    Survey survey = Survey.of(admin.connection(form.connection()));
    Board board = Board.of(admin);
    return Map.of(
        "survey", survey,
        "faults", Remark.of(survey.faults()),
        "feeds", board.nodes().stream().filter(node -> !node.is(Category.REACTION)).toList(),
        "operations", TriggerForm.OPERATIONS,
        "scripts", admin.scripts(),
        "handlers", admin.handlers(),
        "connections", connections(),
        "reactions", board.all(Category.REACTION),
        "stock", stock(form));
  }

  private Stock stock(TriggerForm form) {
    return Stock.of(replicated(form), "/console/new/drop?");
  }

  private Replicated replicated(TriggerForm form) {
    return new Replicated(admin.blueprint(), admin.trial(form.anySource()));
  }

  private List<Map<String, String>> connections() {
    List<Map<String, String>> known = new ArrayList<>();
    for (Entry entry : admin.entries()) {
      if (entry.category() == Category.CONNECTION) {
        known.add(Map.of("id", entry.id(), "note", "A saved connection"));
      } else if (entry.category() == Category.SOURCE && entry.kind().startsWith("postgres")) {
        known.add(Map.of("id", entry.id(), "note", "This source's database"));
      }
    }
    return known;
  }
}
