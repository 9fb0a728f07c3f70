package io.pgreflex.reaction.storedproc;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.postgres.CallBatcher;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.reaction.EventStatements;
import io.pgreflex.template.BoundSql;
import io.pgreflex.template.Route;
import io.pgreflex.template.Routes;
import io.pgreflex.template.SqlTemplate;
import io.pgreflex.template.TemplateException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Renders the statement for each event. It is thread-safe, so sinks share it. */
final class ProcedureCalls implements EventStatements {
  private static final int WORTH_BINDING_AHEAD = 256;

  private final Set<String> fixedTexts = new LinkedHashSet<>();
  private final Routes<SqlTemplate> routes;
  private boolean onlyCalls = true;

  ProcedureCalls(
      @Nullable Route defaultTemplate, Map<String, Route> routes, ReactionOptions options) {
    this.routes =
        Routes.of(defaultTemplate, routes, options.queries(), options.sources(), this::compile);
  }

  @Override
  public void add(StatementBatch batch, Event event) throws Unwritable {
    BoundSql call = render(event);
    if (call != null) {
      batch.addRow(call.text(), call.parameters());
    }
  }

  @Override
  public boolean canAddAll(List<Event> events) {
    return events.size() >= WORTH_BINDING_AHEAD && onlyCalls;
  }

  @Override
  public void addAll(StatementBatch batch, List<Event> events) throws Unwritable {
    CallBatcher calls = new CallBatcher(batch);
    for (Event event : events) {
      BoundSql call = render(event);
      if (call != null) {
        calls.add(call.text(), call.parameters());
      }
    }
    calls.execute();
  }

  /** Returns null if the event is to be skipped. */
  @Nullable BoundSql render(Event event) throws Unwritable {
    SqlTemplate template = routes.resolve(event.relation(), event.operation());
    if (template == null) {
      requireNoLostDeletes(event);
      return null;
    }
    try {
      return template.render(event);
    } catch (TemplateException e) {
      throw new Unwritable(e.getMessage());
    }
  }

  Routes<SqlTemplate> routes() {
    return routes;
  }

  /** Makes the server resolve each statement's procedure and argument types, without running it. */
  List<Fault> unresolved(Session session, String limits) {
    List<Fault> faults = new ArrayList<>();
    for (String sql : fixedTexts) {
      try {
        session.batch().add(limits).parse(sql).run();
      } catch (Fault e) {
        faults.add(e.in(sql.strip().replaceAll("\\s+", " ")));
      }
    }
    return faults;
  }

  private SqlTemplate compile(String source) {
    SqlTemplate template = SqlTemplate.compile(source);
    onlyCalls &= source.matches("(?is)\\s*CALL\\s.*");
    template.fixedText().ifPresent(fixedTexts::add);
    return template;
  }

  /** A target that follows deletes would keep every row, so no TRUNCATE is skipped silently. */
  private void requireNoLostDeletes(Event event) throws Unwritable {
    Relation table = event.relation();
    if (event.operation() == Operation.TRUNCATE
        && table.isTable()
        && !routes.mentions(table, Operation.TRUNCATE)
        && routes.resolve(table, Operation.DELETE) != null) {
      throw new Unwritable(
          "The table was truncated, and only deleted rows have a template. Add a template for truncated, or an empty one to ignore it.");
    }
  }
}
