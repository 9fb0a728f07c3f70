package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.source.postgres.check.SourcePrivileges;
import io.pgreflex.source.postgres.check.SourceRequirements;
import io.pgreflex.source.postgres.check.UncapturedColumns;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.RelationFactory;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.ServerObjectNames;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks at a source's database without creating or changing anything. */
public record SourceInspection(PostgresSourceSettings settings, String id) {

  /** The tables of the configured scope, with the columns that their events would have. */
  public List<Relation> tables() {
    return describe().shapes();
  }

  /**
   * Finds what would keep the source from working, or could harm the database.
   *
   * @param saved where the source would go on, if it has run before
   */
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return SourceDiagnosis.of(settings, id, saved);
  }

  public boolean uses(Publication publication) {
    ServerObjectNames names = ScopeResolver.names(settings, id);
    return publication.name().equals(names.publication()) || names.owns(publication);
  }

  SourceTables describe() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      SourceRequirements.enforce(SourceRequirements.ofVersion(control));
      ResolvedScope resolved = ScopeResolver.resolve(control, settings, id);
      List<TrackedTable> tracked = new SourceRequirements(resolved).checkedTables();
      RelationFactory factory = new RelationFactory(resolved);
      Map<TrackedTable, Relation> tables = factory.of(control, tracked);
      Map<TrackedTable, Fault> unreadable = new SourcePrivileges(resolved).unreadable(tracked);
      UncapturedColumns uncaptured = new UncapturedColumns(control, tracked);
      List<SourceTables.Table> described = new ArrayList<>();
      for (TrackedTable table : tracked) {
        Relation relation = requireNonNull(tables.get(table));
        described.add(
            new SourceTables.Table(
                relation,
                unreadable.get(table),
                uncaptured.of(table, relation),
                table.mayBeFull()));
      }
      return new SourceTables(described, factory.foreignKeys(tables));
    }
  }
}
