package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.check.Finding;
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
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Looks at a source's database without creating or changing anything. */
public final class SourceInspection {
  private final PostgresSourceSettings settings;
  private final String id;

  public SourceInspection(PostgresSourceSettings settings, String id) {
    this.settings = settings;
    this.id = id;
  }

  /** The tables of the configured scope, in the shape that their events would have. */
  public List<Relation> tables() {
    return describe().shapes();
  }

  /** The constraints among {@link #tables}. */
  public List<ForeignKey> foreignKeys() {
    return describe().foreignKeys();
  }

  /** How much WAL the server keeps for the source; empty if it has no slot. */
  public OptionalLong retainedBytes() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      Optional<ReplicationSlot> slot =
          ReplicationSlot.find(control, ScopeResolver.names(settings, id).slot());
      return slot.stream().mapToLong(ReplicationSlot::retainedBytes).findFirst();
    }
  }

  /**
   * What would keep the source from working, or could harm the database.
   *
   * @param saved where the source would go on, if it has run before
   */
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return SourceDiagnosis.of(settings, id, saved);
  }

  /** Whether the source reads this slot. It makes no connection. */
  public boolean uses(ReplicationSlot slot) {
    return slot.name().equals(ScopeResolver.names(settings, id).slot());
  }

  public boolean uses(Publication publication) {
    ServerObjectNames names = ScopeResolver.names(settings, id);
    return publication.name().equals(names.publication()) || names.owns(publication);
  }

  SourceTables describe() {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      SourceRequirements.enforce(SourceRequirements.ofVersion(control));
      ResolvedScope resolved = ScopeResolver.resolve(control, settings, id);
      List<TrackedTable> tracked = resolved.tables();
      SourceRequirements.enforce(new SourceRequirements(resolved).ofScope(tracked));
      RelationFactory shapes = new RelationFactory(resolved);
      Map<TrackedTable, Relation> tables = shapes.of(control, tracked);
      Map<TrackedTable, Fault> unreadable = new SourcePrivileges(resolved).unreadable(tracked);
      UncapturedColumns uncaptured = new UncapturedColumns(control, tracked);
      List<SourceTables.Table> described = new ArrayList<>();
      tables.forEach(
          (table, shape) ->
              described.add(
                  new SourceTables.Table(
                      shape,
                      unreadable.get(table),
                      uncaptured.of(table, shape),
                      table.mayBeFull())));
      return new SourceTables(described, shapes.foreignKeys(tables));
    }
  }
}
