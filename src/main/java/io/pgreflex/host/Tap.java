package io.pgreflex.host;

import io.pgreflex.event.Bookmark;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.SavedSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reader of a source. The source itself is one, and each query that joins it to another source
 * has one more. A reader of tables has a slot of its own, which can be inspected and maintained.
 *
 * @param source the id in the config
 * @param state that of the pipeline which it feeds
 */
record Tap(String source, Blueprint.Origin reader, Address state) {
  /**
   * @param only the id of the one source that is wanted, or null for all
   */
  static List<Tap> of(Blueprint blueprint, @Nullable String only) {
    List<String> ids = blueprint.sources().stream().map(Blueprint.Origin::id).toList();
    if (only != null && !ids.contains(only)) {
      throw Operator.unknown("source", only, ids.stream());
    }
    List<Tap> taps = new ArrayList<>();
    for (Plan plan : Wiring.of(blueprint)) {
      for (Blueprint.Origin origin : blueprint.sources()) {
        if (plan.reads().contains(origin.id()) && (only == null || plan.reads().contains(only))) {
          boolean own = plan.id().equals(origin.id());
          taps.add(
              new Tap(origin.id(), own ? origin : Merges.reader(origin, plan.id()), plan.state()));
        }
      }
    }
    return taps;
  }

  /** Whether it is the source itself. */
  boolean isOwn() {
    return reader.id().equals(source);
  }

  boolean hasSlot() {
    return reader.hasTables();
  }

  /** Null if it has never run, or if its position is kept among those of other sources. */
  @Nullable Bookmark bookmark() {
    return isOwn() ? SavedSource.peek(state) : null;
  }

  Inspection inspection() {
    return new Inspection(settings(), reader.id());
  }

  Maintenance connect() {
    return new Maintenance(settings(), reader.id());
  }

  private PostgresSourceSettings settings() {
    return (PostgresSourceSettings) reader.settings();
  }
}
