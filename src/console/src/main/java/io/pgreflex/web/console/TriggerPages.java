package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.ReplicationAdmin;
import io.pgreflex.host.config.Kinds;
import io.pgreflex.host.config.KnownKind;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.generate.DatabaseSurvey;
import io.pgreflex.host.generate.SourcePreview;
import io.pgreflex.web.console.PageResponses.Page;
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
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The new-trigger form. Each step posts all of its fields, so the host keeps no draft. */
@Path("/console/new")
public final class TriggerPages {
  private final Admin admin;
  private final PageResponses pages;

  TriggerPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response form() {
    return pages.page(
        new Page("new", "New trigger", "", 0), overview -> Map.of("connections", connections()));
  }

  @POST
  @Path("connect")
  public Response connect(@RestQuery boolean test, MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return test || form.reusesConnection()
        ? PageResponses.part("new-steps", () -> steps(form))
        : PageResponses.part("new-waiting", Map::of);
  }

  @POST
  @Path("columns")
  public Response columns(
      @RestQuery @DefaultValue("") String table, MultivaluedMap<String, String> fields) {
    Map<String, Object> connection = new TriggerForm(fields).connection();
    return PageResponses.part(
        "new-columns", () -> Map.of("table", table, "columns", admin.columns(connection, table)));
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication,
      MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return PageResponses.attempt(
            () -> {
              ReplicationObjects.drop(replicated(form), slot, publication);
              String stock = PageTemplates.render("new-stock", Map.of("stock", stock(form)));
              return PageResponses.html(200, stock).header("HX-Retarget", "#stock");
            })
        .build();
  }

  @POST
  @Path("review")
  public Response review(MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return PageResponses.attempt(() -> review(form, admin.preview(form.source()))).build();
  }

  @POST
  public Response create(MultivaluedMap<String, String> fields) {
    return PageResponses.attempt(() -> create(new TriggerForm(fields))).build();
  }

  private Response.ResponseBuilder create(TriggerForm form) {
    Optional<String> feed = form.feed();
    List<Definition> trigger;
    if (feed.isPresent()) {
      boolean query =
          EntryOverview.of(admin).all(DefinitionCategory.QUERY).stream()
              .map(EntryView::id)
              .anyMatch(feed.get()::equals);
      trigger =
          List.of(
              form.reaction(
                  query ? DefinitionCategory.QUERY : DefinitionCategory.SOURCE, feed.get()));
    } else {
      Definition source = form.source();
      Definition reaction = form.reaction(DefinitionCategory.SOURCE, source.id());
      SourcePreview preview = admin.preview(source);
      if (!preview.isSound()) {
        return review(form, preview).status(409);
      }
      trigger = List.of(source, reaction);
    }
    var target = admin.preview(form.id(), trigger);
    if (!target.isSound()) {
      return review(form, target).status(409);
    }
    admin.create(trigger);
    return PageResponses.goTo(
        "/console/reactions/" + form.id(),
        "The trigger is created. Change a row, and it appears here.");
  }

  private static Response.ResponseBuilder review(TriggerForm form, SourcePreview preview) {
    var data =
        Map.of(
            "findings",
            DoctorLine.of(preview.findings()),
            "script",
            preview.script(),
            "name",
            form.id());
    return PageResponses.html(200, PageTemplates.render("new-review", data));
  }

  private Map<String, ?> steps(TriggerForm form) {
    DatabaseSurvey survey = admin.survey(form.connection());
    EntryOverview overview = EntryOverview.of(admin);
    return Map.of(
        "survey",
        survey,
        "faults",
        DoctorLine.of(survey.faults()),
        "feeds",
        overview.nodes().stream().filter(node -> !node.is(DefinitionCategory.REACTION)).toList(),
        "operations",
        TriggerForm.OPERATIONS,
        "kinds",
        ReactionChoice.all(),
        "scripts",
        admin.scripts(),
        "handlers",
        admin.handlers(),
        "connections",
        connections(),
        "reactions",
        overview.all(DefinitionCategory.REACTION),
        "stock",
        stock(form));
  }

  private ReplicationObjects stock(TriggerForm form) {
    return ReplicationObjects.of(replicated(form), "/console/new/drop?");
  }

  private ReplicationAdmin replicated(TriggerForm form) {
    return admin.replicationOf(form.anySource());
  }

  private List<Map<String, String>> connections() {
    List<Map<String, String>> known = new ArrayList<>();
    for (DefinitionView entry : admin.entries()) {
      if (entry.category() == DefinitionCategory.CONNECTION) {
        known.add(Map.of("id", entry.id(), "note", "A saved connection"));
      } else if (entry.category() == DefinitionCategory.SOURCE
          && Stream.ofNullable(Kinds.sources().get(entry.kind()))
              .anyMatch(KnownKind::takesConnection)) {
        known.add(Map.of("id", entry.id(), "note", "This source's database"));
      }
    }
    return known;
  }
}
