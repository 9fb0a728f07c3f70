package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Looks at a source's database without creating or changing anything. */
public final class Inspection {
  private final PostgresSourceSettings settings;
  private final String id;

  public Inspection(PostgresSourceSettings settings, String id) {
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
    try (Control control = Control.open(settings.connection())) {
      Optional<Slot> slot = Slot.find(control, Names.of(settings, id).slot());
      return slot.stream().mapToLong(Slot::retainedBytes).findFirst();
    }
  }

  /**
   * What would keep the source from working, or could harm the database.
   *
   * @param saved where the source would go on, if it has run before
   */
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return Diagnosis.of(settings, id, saved);
  }

  /** Whether the source reads this slot. It makes no connection. */
  public boolean uses(Slot slot) {
    return slot.name().equals(Names.of(settings, id).slot());
  }

  public boolean uses(Publication publication) {
    Names names = Names.of(settings, id);
    return publication.name().equals(names.publication()) || Publications.isOwn(publication, names);
  }

  SourceTables describe() {
    try (Control control = Control.open(settings.connection())) {
      Requirements.enforce(Requirements.ofVersion(control));
      Tracking tracking = Tracking.of(control, settings, id);
      List<Tracked> tracked = tracking.tables();
      Requirements.enforce(new Requirements(tracking).ofScope(tracked));
      Shapes shapes = new Shapes(tracking);
      Map<Tracked, Relation> tables = shapes.of(control, tracked);
      Map<Tracked, Fault> unreadable = new Privileges(tracking).unreadable(tracked);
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
