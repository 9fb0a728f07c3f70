package io.pgreflex.host.monitor;

import java.time.Duration;

/** How far back a history goes. */
public enum HistorySpan {
  /** Ten minutes, in steps of two seconds. */
  MINUTES(Duration.ofSeconds(2), 300),
  /** A day, in steps of five minutes. */
  DAY(Duration.ofMinutes(5), 288);

  final Duration step;
  final int points;

  HistorySpan(Duration step, int points) {
    this.step = step;
    this.points = points;
  }
}
