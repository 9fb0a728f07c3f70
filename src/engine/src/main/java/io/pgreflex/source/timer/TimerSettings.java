package io.pgreflex.source.timer;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import java.time.Duration;
import java.util.List;

/**
 * The keys of the trigger {@code timer}.
 *
 * @param delay the least time from the host's start to a tick
 * @param repeatCount how many ticks each run of the host has, or 0 for no end
 */
public record TimerSettings(String name, Duration delay, Duration period, int repeatCount)
    implements SourceSettings {
  public TimerSettings {
    if (period.isZero()) {
      throw new BadSetting("period must be at least 1ms.");
    }
  }

  @Override
  public Source create(String id) {
    return repeatCount > 0
        ? new CountedTimer(id, this, HostClock.SYSTEM)
        : new EndlessTimer(id, this, HostClock.SYSTEM);
  }

  long delayMicros() {
    return delay.toMillis() * 1000;
  }

  long periodMicros() {
    return period.toMillis() * 1000;
  }

  @Override
  public List<String> tracked() {
    return List.of("timer " + name);
  }
}
