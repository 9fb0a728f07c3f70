package io.pgreflex.web.console;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.ReplicationAdmin;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.generate.DatabaseSurvey;
import io.pgreflex.host.generate.SourcePreview;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses.Page;
import io.quarkus.qute.TemplateInstance;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The new-trigger form. Each step posts all of its fields, so the host keeps no draft. */
@MountedAt("/console/new")
public class TriggerPages {
  record ConnectionChoice(String id, String note) {}

  private final Admin admin;
  private final PageResponses pages;

  TriggerPages(Admin admin, PageResponses pages) {
    this.admin = admin;
    this.pages = pages;
  }

  @GET
  public Response form() {
    return pages.page(
        new Page("New trigger", "", 0), overview -> PageTemplates.newTrigger(connections()));
  }

  @POST
  @Path("connect")
  public Response connect(@RestQuery boolean test, MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    var content = test || form.reusesConnection() ? steps(form) : PageTemplates.newWaiting();
    return PageResponses.html(content).build();
  }

  @POST
  @Path("columns")
  public Response columns(
      @RestQuery @DefaultValue("") String table, MultivaluedMap<String, String> fields) {
    var columns = admin.columns(new TriggerForm(fields).connection(), table);
    return PageResponses.html(PageTemplates.newColumns(table, columns)).build();
  }

  @POST
  @Path("drop")
  public Response drop(
      @RestQuery @Nullable String slot,
      @RestQuery @Nullable String publication,
      MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    ReplicationObjects.drop(replication(form), slot, publication);
    return PageResponses.html(PageTemplates.newReplication(replicationObjects(form)))
        .header("HX-Retarget", "#replication")
        .build();
  }

  @POST
  @Path("review")
  public Response review(MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    return review(form, admin.preview(form.source())).build();
  }

  @POST
  public Response create(MultivaluedMap<String, String> fields) {
    var form = new TriggerForm(fields);
    Optional<String> feed = form.feed();
    List<Definition> trigger;
    if (feed.isPresent()) {
      boolean query = EntryOverview.of(admin).isQuery(feed.get());
      var category = query ? DefinitionCategory.QUERY : DefinitionCategory.SOURCE;
      trigger = List.of(form.reaction(category, feed.get()));
    } else {
      Definition source = form.source();
      Definition reaction = form.reaction(DefinitionCategory.SOURCE, source.id());
      SourcePreview preview = admin.preview(source);
      if (!preview.isSound()) {
        return review(form, preview).status(409).build();
      }
      trigger = List.of(source, reaction);
    }
    var target = admin.preview(form.id(), trigger);
    if (!target.isSound()) {
      return review(form, target).status(409).build();
    }
    admin.create(trigger);
    String report = "The trigger is created. Change a row, and it appears here.";
    return PageResponses.redirect("/console/reactions/" + form.id(), report);
  }

  private static Response.ResponseBuilder review(TriggerForm form, SourcePreview preview) {
    return PageResponses.html(
        PageTemplates.newReview(DoctorLine.of(preview.findings()), preview.script(), form.id()));
  }

  private TemplateInstance steps(TriggerForm form) {
    DatabaseSurvey survey = admin.survey(form.connection());
    EntryOverview overview = EntryOverview.of(admin);
    return PageTemplates.newSteps(
        survey,
        DoctorLine.of(survey.faults()),
        overview.entries().stream().filter(it -> !it.is(DefinitionCategory.REACTION)).toList(),
        TriggerForm.OPERATIONS,
        admin.reactionChoices(),
        admin.scripts(),
        admin.handlers(),
        connections(),
        overview.all(DefinitionCategory.REACTION),
        replicationObjects(form));
  }

  private ReplicationObjects replicationObjects(TriggerForm form) {
    return ReplicationObjects.of(replication(form), "/console/new/drop?");
  }

  private ReplicationAdmin replication(TriggerForm form) {
    return admin.replicationOf(form.anySource());
  }

  private List<ConnectionChoice> connections() {
    List<ConnectionChoice> known = new ArrayList<>();
    for (DefinitionView entry : admin.entries()) {
      if (entry.category() == DefinitionCategory.CONNECTION) {
        known.add(new ConnectionChoice(entry.id(), "A saved connection"));
      } else if (entry.isSourceWithConnection()) {
        known.add(new ConnectionChoice(entry.id(), "This source's database"));
      }
    }
    return known;
  }
}
