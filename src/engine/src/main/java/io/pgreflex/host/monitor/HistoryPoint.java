package io.pgreflex.host.monitor;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One step of a history. The rate and the latency are means over the step. */
public record HistoryPoint(
    Instant time,
    double perSecond,
    @Nullable Double latencySeconds,
    @Nullable Double lagSeconds,
    @Nullable Long retainedWalBytes) {}
