package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.Control;
import io.pgreflex.postgres.Slot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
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
    return withShapes((shapes, tables) -> List.copyOf(tables.values()));
  }

  /** The constraints among {@link #tables}. */
  public List<ForeignKey> foreignKeys() {
    return withShapes(Shapes::foreignKeys);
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

  private <T> T withShapes(BiFunction<Shapes, Map<Tracked, Relation>, T> use) {
    try (Control control = Control.open(settings.connection())) {
      Tracking tracking = Tracking.of(control, settings, id);
      List<Tracked> tables = tracking.tables();
      Requirements.enforce(new Requirements(tracking).ofScope(tables));
      Shapes shapes = new Shapes(tracking);
      return use.apply(shapes, shapes.of(control, tables));
    }
  }
}
