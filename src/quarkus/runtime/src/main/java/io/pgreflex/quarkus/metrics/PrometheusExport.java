package io.pgreflex.quarkus.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.Latencies;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.quarkus.micrometer.runtime.MeterRegistryCustomizer;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Adds the latency histogram to Prometheus' registry directly. Pipelines count its buckets by the
 * batch, and Micrometer has no meter that takes a weighted sample or reads buckets from elsewhere.
 * Other registries get its count and its sum from {@link EntryMeters}.
 */
public final class PrometheusExport extends Collector implements MeterRegistryCustomizer {
  private static final String NAME = "pgreflex_latency_seconds";
  private final Admin admin;

  PrometheusExport(Admin admin) {
    this.admin = admin;
  }

  /** A scrape gets the values of its own moment. Registries that push them rely on a timer. */
  void refreshBeforeScrape(@Observes Router router, EntryMeters meters) {
    router
        .get("/q/metrics")
        .order(-1)
        .blockingHandler(
            scrape -> {
              meters.refresh();
              scrape.next();
            },
            false);
  }

  @Override
  @SuppressWarnings("deprecation") // Quarkus serves this registry.
  public void customize(MeterRegistry registry) {
    if (registry instanceof PrometheusMeterRegistry prometheus) {
      prometheus.config().meterFilter(MeterFilter.denyNameStartsWith("pgreflex.latency.seconds."));
      prometheus.getPrometheusRegistry().register(this);
    }
  }

  @Override
  public List<MetricFamilySamples> collect() {
    List<Sample> samples = new ArrayList<>();
    var entries = admin.host().map(host -> host.monitor().allMetrics()).orElse(List.of());
    for (EntryMetrics entry : entries) {
      var latencies = admin.monitor().latencies(entry.kind(), entry.id());
      latencies.ifPresent(known -> addSamples(entry, known, samples));
    }
    return samples.isEmpty()
        ? List.of()
        : List.of(new MetricFamilySamples(NAME, Type.HISTOGRAM, EntryMeters.LATENCY_HELP, samples));
  }

  private static void addSamples(EntryMetrics entry, Latencies latencies, List<Sample> samples) {
    for (Map.Entry<Double, Long> bucket : latencies.upTo().entrySet()) {
      List<String> values = List.of(entry.id(), entry.kind(), doubleToGoString(bucket.getKey()));
      double count = bucket.getValue().doubleValue();
      samples.add(new Sample(NAME + "_bucket", List.of("id", "kind", "le"), values, count));
    }
    List<String> labels = List.of("id", "kind");
    List<String> values = List.of(entry.id(), entry.kind());
    double total = latencies.upTo().lastEntry().getValue().doubleValue();
    samples.add(new Sample(NAME + "_count", labels, values, total));
    samples.add(new Sample(NAME + "_sum", labels, values, latencies.sumSeconds()));
  }
}
