package io.pgreflex.host.config;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.SavedSourceMatcher;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StoreAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source of a config together with its saved state, by which its slot may have another name. */
public final class ConfiguredReader {
  private final HostConfig.ConfiguredSource origin;
  private final PipelinePlan plan;
  private @Nullable ConfiguredSource reader;

  private ConfiguredReader(HostConfig.ConfiguredSource origin, PipelinePlan plan) {
    this.origin = origin;
    this.plan = plan;
  }

  /** The source with this id, or all if it is null. */
  public static List<ConfiguredReader> of(HostConfig config, @Nullable String only) {
    List<String> ids = config.sources().stream().map(HostConfig.ConfiguredSource::id).toList();
    if (only != null && !ids.contains(only)) {
      throw EntryIds.unknown("source", only, ids.stream());
    }
    return PipelinePlanner.of(config).stream()
        .filter(plan -> only == null || plan.id().equals(only))
        .flatMap(
            plan ->
                config.source(plan.id()).map(origin -> new ConfiguredReader(origin, plan)).stream())
        .toList();
  }

  static FirstIds firstIds(PipelinePlan plan) {
    return saved(plan)
        .map(row -> FirstIds.of(row, plan.identity()::currentId))
        .orElseGet(() -> FirstIds.of(plan.id(), SavedEntries.NONE));
  }

  /** The id in the config. */
  public String source() {
    return origin.id();
  }

  /** The source as the config has it. */
  public HostConfig.ConfiguredSource origin() {
    return origin;
  }

  public StoreAddress state() {
    return plan.state();
  }

  /** The source under the id that its slot is named after. The first call asks the store. */
  public synchronized HostConfig.ConfiguredSource reader() {
    if (reader == null) {
      reader = origin.as(firstIds(plan).plan());
    }
    return reader;
  }

  public boolean hasTables() {
    return origin.settings().hasTables();
  }

  public boolean hasSlot() {
    return origin.source().slot() != null;
  }

  /** Null if the source has never run. */
  public @Nullable Bookmark bookmark() {
    return saved(plan)
        .map(row -> SavedSource.peek(new StoreAddress(state().database(), row.id())))
        .orElse(null);
  }

  private static Optional<SourceRow> saved(PipelinePlan plan) {
    try {
      return plan.state().isNowhere()
          ? Optional.empty()
          : new SavedSourceMatcher(plan, SavedEntries.read(plan.state().connection())).row();
    } catch (Fault e) {
      // An administrator may publish for a role without the right to read its state.
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
