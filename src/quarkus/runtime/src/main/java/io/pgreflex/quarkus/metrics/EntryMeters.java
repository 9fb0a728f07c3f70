package io.pgreflex.quarkus.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.monitor.Latencies;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.SupervisedThreads;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Observes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Publishes each {@link EntryMetric} as Micrometer meters. A meter exists only while its value is
 * known. The values are copied from the monitor's memory, so no pipeline waits for a registry.
 */
public final class EntryMeters {
  static final String LATENCY_HELP = "Time since an event's commit in the source.";

  private static final Duration REFRESH = Duration.ofSeconds(5);

  private record Series(String name, boolean isCounter, String help, Tags tags) {}

  private final Admin admin;
  private final MeterRegistry registry;
  private final SupervisedThreads threads = new SupervisedThreads("metrics");
  private final Map<Series, Meter> meters = new HashMap<>();
  private volatile Map<Series, Number> values = Map.of();

  EntryMeters(Admin admin, MeterRegistry registry) {
    this.admin = admin;
    this.registry = registry;
  }

  void start(@Observes StartupEvent event) {
    threads.every(REFRESH, "refresh", this::refresh);
  }

  @PreDestroy
  void close() {
    threads.close();
  }

  synchronized void refresh() {
    Map<Series, Number> latest = new HashMap<>();
    HostMonitor monitor = admin.host().map(Host::monitor).orElse(null);
    if (monitor != null) {
      monitor.allMetrics().forEach(entry -> read(monitor, entry, latest));
    }
    for (var meter : meters.entrySet()) {
      if (!latest.containsKey(meter.getKey())) {
        registry.remove(meter.getValue());
      }
    }
    meters.keySet().retainAll(latest.keySet());
    values = latest;
    latest.keySet().forEach(series -> meters.computeIfAbsent(series, this::register));
  }

  private static void read(HostMonitor monitor, EntryMetrics entry, Map<Series, Number> into) {
    Tags tags = Tags.of("kind", entry.kind(), "id", entry.id());
    Tags state = tags.and("state", entry.state());
    into.put(new Series("state", false, "1, for the state that it is in.", state), 1);
    for (EntryMetric metric : EntryMetric.ALL) {
      Number value = metric.value().apply(entry);
      if (value != null) {
        into.put(new Series(metric.name(), metric.isCounter(), metric.help(), tags), value);
      }
    }
    Latencies latencies = monitor.latencies(entry.kind(), entry.id()).orElse(null);
    if (latencies != null) {
      long count = latencies.upTo().lastEntry().getValue();
      into.put(new Series("latency.seconds.count", true, LATENCY_HELP, tags), count);
      double sum = latencies.sumSeconds();
      into.put(new Series("latency.seconds.sum", true, LATENCY_HELP, tags), sum);
    }
  }

  private Meter register(Series series) {
    String name = "pgreflex." + series.name();
    ToDoubleFunction<EntryMeters> value =
        it -> it.values.getOrDefault(series, Double.NaN).doubleValue();
    return series.isCounter()
        ? FunctionCounter.builder(name, this, value)
            .description(series.help())
            .tags(series.tags())
            .register(registry)
        : Gauge.builder(name, this, value)
            .description(series.help())
            .tags(series.tags())
            .register(registry);
  }
}
