package io.pgreflex.source.timer;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of the trigger {@code cron}. */
public final class CronSettings implements SourceSettings {
  /** Which of the times that were missed still fire. */
  enum Missed {
    LATEST,
    ALL,
    NONE
  }

  final String name;
  final CronSchedule schedule;
  final Missed missed;

  /** Throws a {@link BadSetting} without a path. */
  public CronSettings(
      String name, @Nullable String at, @Nullable String zone, @Nullable String missed) {
    if (at == null) {
      throw new BadSetting("Say when it is due, as in cron://nightly?at=0 3 * * *.");
    }
    this.name = name;
    // Not the host's own zone, in which a standby may differ.
    this.schedule = CronSchedule.of(at, requireNonNullElse(zone, "UTC"));
    this.missed =
        switch (requireNonNullElse(missed, "latest")) {
          case "latest" -> Missed.LATEST;
          case "all" -> Missed.ALL;
          case "none" -> Missed.NONE;
          default ->
              throw new BadSetting(
                  "missed must be latest, all or none: which of the times that were missed still fire.");
        };
  }

  @Override
  public Source create(String id) {
    return (saved, acceptGap) -> new CronCapture(id, this, saved, acceptGap, HostClock.SYSTEM);
  }

  @Override
  public List<String> tracked() {
    return List.of("schedule " + name);
  }
}
