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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reader of a source. The source itself is one, and each query that joins it to another source
 * has one more. Each reader of tables has a slot of its own.
 */
public final class ConfiguredReader {
  private final HostConfig.ConfiguredSource origin;
  private final PipelinePlan plan;
  private @Nullable ConfiguredSource reader;

  private ConfiguredReader(HostConfig.ConfiguredSource origin, PipelinePlan plan) {
    this.origin = origin;
    this.plan = plan;
  }

  /** The readers of the pipelines that read the source with this id, or of all if it is null. */
  public static List<ConfiguredReader> of(HostConfig config, @Nullable String only) {
    List<String> ids = config.sources().stream().map(HostConfig.ConfiguredSource::id).toList();
    if (only != null && !ids.contains(only)) {
      throw EntryIds.unknown("source", only, ids.stream());
    }
    List<ConfiguredReader> readers = new ArrayList<>();
    for (PipelinePlan plan : PipelinePlanner.of(config)) {
      for (HostConfig.ConfiguredSource origin : config.sources()) {
        if (plan.reads().contains(origin.id()) && (only == null || plan.reads().contains(only))) {
          readers.add(new ConfiguredReader(origin, plan));
        }
      }
    }
    return readers;
  }

  /** The id in the config. */
  public String source() {
    return origin.id();
  }

  /** The source as the config has it. */
  public HostConfig.ConfiguredSource origin() {
    return origin;
  }

  /** The state of the pipeline that this reader feeds. */
  public StoreAddress state() {
    return plan.state();
  }

  /** The source under the id that its slot is named after. The first call asks the store. */
  public synchronized HostConfig.ConfiguredSource reader() {
    if (reader == null) {
      String id =
          saved()
              .map(row -> FirstIds.of(row, plan.identity()::currentId))
              .orElseGet(() -> FirstIds.of(plan.id(), SavedEntries.NONE))
              .reader(source());
      reader = isOwn() ? origin.as(id) : origin.anotherReader(id);
    }
    return reader;
  }

  /** Whether this reader is the source itself. */
  public boolean isOwn() {
    return plan.id().equals(source());
  }

  public boolean hasTables() {
    return origin.settings().hasTables();
  }

  public boolean hasSlot() {
    return origin.source().slot() != null;
  }

  /** Null if the reader has never run, or if its position is kept among those of other sources. */
  public @Nullable Bookmark bookmark() {
    return saved()
        .filter(row -> isOwn())
        .map(row -> SavedSource.peek(new StoreAddress(state().database(), row.id())))
        .orElse(null);
  }

  private Optional<SourceRow> saved() {
    try {
      return state().isNowhere()
          ? Optional.empty()
          : new SavedSourceMatcher(plan, SavedEntries.read(state().connection())).row();
    } catch (Fault e) {
      // An administrator may publish for a role without the right to read its state.
      if (e.code() == FailureCode.NO_PRIVILEGE) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
