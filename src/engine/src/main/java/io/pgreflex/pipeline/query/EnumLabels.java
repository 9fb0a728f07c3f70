package io.pgreflex.pipeline.query;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.store.SavedQueries;

/**
 * Tells saved queries of the labels that their enums have gained. The earlier labels keep their
 * order, so a query that met a new one need not be read again: it replays from its savepoint.
 */
public final class EnumLabels {
  private EnumLabels() {}

  public static void update(SavedQueries queries, Capture capture) {
    Position start = capture.start().position();
    for (SavedQueries.Entry entry : queries.all()) {
      String definition =
          QueryCompatibility.withNewLabels(entry.id(), entry.definition(), capture.tables());
      if (definition != null) {
        Position ceiling = entry.ceiling();
        // Any other ceiling stands for changes that were passed over, or for a resync that is due.
        boolean halted =
            ceiling != null && start.isBefore(ceiling) && ceiling.isBefore(Position.END);
        queries.redefine(entry.id(), definition, halted ? null : ceiling);
      }
    }
  }
}
