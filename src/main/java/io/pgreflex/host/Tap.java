package io.pgreflex.host;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.feed.FirstIds;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.pipeline.feed.SourceChanges;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.SavedSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reader of a source. The source itself is one, and each query that joins it to another source
 * has one more. A reader of tables has a slot of its own, which can be inspected and maintained.
 */
final class Tap {
  private final Blueprint.Origin origin;
  private final Plan plan;
  private Blueprint.@Nullable Origin reader;

  private Tap(Blueprint.Origin origin, Plan plan) {
    this.origin = origin;
    this.plan = plan;
  }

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
          taps.add(new Tap(origin, plan));
        }
      }
    }
    return taps;
  }

  /** The id in the config. */
  String source() {
    return origin.id();
  }

  /** The source as the config has it. */
  Blueprint.Origin origin() {
    return origin;
  }

  /** That of the pipeline which it feeds. */
  Address state() {
    return plan.state();
  }

  /** The source under the id that its slot is named after. The first call asks the store. */
  synchronized Blueprint.Origin reader() {
    if (reader == null) {
      String id =
          saved()
              .map(row -> FirstIds.of(row, plan.declaration()::currentId))
              .orElseGet(() -> FirstIds.of(plan.id(), SavedEntries.NONE))
              .reader(source());
      reader = isOwn() ? origin.as(id) : Merges.reader(origin, id);
    }
    return reader;
  }

  /** Whether it is the source itself. */
  boolean isOwn() {
    return plan.id().equals(source());
  }

  boolean hasSlot() {
    return origin.hasTables();
  }

  /** Null if it has never run, or if its position is kept among those of other sources. */
  @Nullable Bookmark bookmark() {
    return saved()
        .filter(row -> isOwn())
        .map(row -> SavedSource.peek(new Address(state().database(), row.id())))
        .orElse(null);
  }

  Inspection inspection() {
    return new Inspection(settings(), reader().id());
  }

  /** Of the source under its id in the config, which needs no store. */
  Inspection unrenamedInspection() {
    return new Inspection((PostgresSourceSettings) origin.settings(), source());
  }

  Maintenance connect() {
    return new Maintenance(settings(), reader().id());
  }

  private Optional<SourceRow> saved() {
    try {
      return state().isNowhere()
          ? Optional.empty()
          : new SourceChanges(plan, SavedEntries.read(state().connection())).row();
    } catch (Fault e) {
      // An administrator may publish for a role without the right to read its state.
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private PostgresSourceSettings settings() {
    return (PostgresSourceSettings) reader().settings();
  }
}
