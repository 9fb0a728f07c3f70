package io.pgreflex.web.metrics;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.monitor.Latencies;
import io.pgreflex.host.run.Host;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Adds the host's figures to Micrometer's Prometheus registry. They are collected anew for each
 * scrape, so what is removed or unknown has no series, and a histogram can be counted by the batch,
 * which a Micrometer timer cannot.
 */
@Singleton
final class HostMetrics extends Collector {
  private static final String PREFIX = "pgreflex_";

  private final Admin admin;

  HostMetrics(Admin admin) {
    this.admin = admin;
  }

  @SuppressWarnings("deprecation") // It is the registry that Quarkus serves.
  void start(@Observes StartupEvent started, PrometheusMeterRegistry registry) {
    registry.getPrometheusRegistry().register(this);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    return admin.host().map(Host::monitor).map(HostMetrics::families).orElse(List.of());
  }

  private static List<MetricFamilySamples> families(HostMonitor monitor) {
    List<EntryMetrics> readings = monitor.readings();
    return Stream.concat(
            Stream.of(states(readings), latencies(readings, monitor)),
            EntryMetric.ALL.stream().map(figure -> family(figure, readings)))
        .filter(family -> !family.samples.isEmpty())
        .toList();
  }

  private static MetricFamilySamples family(EntryMetric figure, List<EntryMetrics> readings) {
    String name = PREFIX + figure.name();
    List<Sample> samples = new ArrayList<>();
    for (EntryMetrics reading : readings) {
      Number value = figure.value().apply(reading);
      if (value != null) {
        samples.add(sample(name, reading, value.doubleValue()));
      }
    }
    return new MetricFamilySamples(
        name, figure.isCounter() ? Type.COUNTER : Type.GAUGE, figure.help(), samples);
  }

  private static MetricFamilySamples states(List<EntryMetrics> readings) {
    String name = PREFIX + "state";
    List<Sample> samples =
        readings.stream().map(each -> sample(name, each, "state", each.state(), 1)).toList();
    return new MetricFamilySamples(name, Type.GAUGE, "1, for the state that it is in.", samples);
  }

  private static MetricFamilySamples latencies(List<EntryMetrics> readings, HostMonitor monitor) {
    String name = PREFIX + "latency_seconds";
    List<Sample> samples = new ArrayList<>();
    for (EntryMetrics reading : readings) {
      monitor
          .latencies(reading.kind(), reading.id())
          .ifPresent(latencies -> samples.addAll(histogram(name, reading, latencies)));
    }
    return new MetricFamilySamples(
        name, Type.HISTOGRAM, "Time since an event's commit in the source.", samples);
  }

  private static List<Sample> histogram(String name, EntryMetrics of, Latencies latencies) {
    List<Sample> samples = new ArrayList<>();
    latencies
        .upTo()
        .forEach(
            (bound, count) ->
                samples.add(
                    sample(
                        name + "_bucket", of, "le", doubleToGoString(bound), count.doubleValue())));
    samples.add(sample(name + "_count", of, latencies.upTo().lastEntry().getValue().doubleValue()));
    samples.add(sample(name + "_sum", of, latencies.sumSeconds()));
    return samples;
  }

  private static Sample sample(String name, EntryMetrics of, double value) {
    return new Sample(name, List.of("kind", "id"), List.of(of.kind(), of.id()), value);
  }

  private static Sample sample(
      String name, EntryMetrics of, String label, String text, double value) {
    return new Sample(name, List.of("kind", "id", label), List.of(of.kind(), of.id(), text), value);
  }
}
