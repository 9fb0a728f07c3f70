package io.pgreflex.host.monitor;

import java.util.NavigableMap;

/**
 * The times from commit to delivery since the pipeline started.
 *
 * @param upTo how many events took at most so many seconds. The last bound is infinite
 */
public record Latencies(NavigableMap<Double, Long> upTo, double sumSeconds) {}
