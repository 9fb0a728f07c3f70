package io.pgreflex.host.monitor;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.pipeline.watch.ResultRows;
import io.pgreflex.pipeline.watch.ResultView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports what a host's pipelines are doing. Any thread may ask, and only {@link #result} ever
 * waits. A kind is "source", "query" or "reaction".
 */
public final class HostMonitor implements AutoCloseable {
  public static final int MAX_PAGE = 1000;

  private record Key(String kind, String id) {}

  private record Watched(
      List<Pipeline> pipelines, Map<Key, MonitoredEntry> entries, List<DatabaseSampler> samplers) {}

  private volatile Watched watched = new Watched(List.of(), Map.of(), List.of());
  private volatile List<EntryMetrics> orphans = List.of();
  private SupervisedThreads threads = new SupervisedThreads("monitor");

  /** Watches these pipelines from now on, and drops the history of any other entry. */
  public synchronized void watch(List<Pipeline> pipelines, HostConfig config) {
    List<ConfiguredReader> readers =
        ConfiguredReader.of(config, null).stream()
            .filter(reader -> reader.hasSlot() || reader.origin().settings().listens())
            .toList();
    threads.close();
    threads = new SupervisedThreads("monitor");
    var states = pipelines.stream().flatMap(p -> Stream.ofNullable(p.plan().state().database()));
    List<DatabaseSampler> samplers =
        Stream.concat(states, readers.stream().map(reader -> reader.origin().connection()))
            .distinct()
            .map(database -> new DatabaseSampler(database, pipelines, readers))
            .toList();
    watched = new Watched(List.copyOf(pipelines), entries(pipelines), samplers);
    samplers.forEach(sampler -> threads.start("sampler", sampler));
    threads.every(HistorySpan.MINUTES.step, "history", this::sample);
  }

  public List<EntryMetrics> allMetrics() {
    Watched now = watched;
    DatabaseFigures figures = DatabaseFigures.of(now.samplers());
    Stream<EntryMetrics> own = now.entries().values().stream().map(entry -> entry.read(figures));
    return Stream.concat(own, orphans.stream()).toList();
  }

  /** Adds the entries that have left the config to {@link #allMetrics}, in place of the last. */
  public void showOrphans(List<EntryMetrics> latest) {
    orphans = List.copyOf(latest);
  }

  public Optional<EntryMetrics> metrics(String kind, String id) {
    return find(kind, id).map(entry -> entry.read(DatabaseFigures.of(watched.samplers())));
  }

  /** The oldest first. */
  public List<HistoryPoint> history(String kind, String id, HistorySpan span) {
    return find(kind, id).map(entry -> entry.history(span).points()).orElse(List.of());
  }

  /** The last few, newest first. In a large event, long values are cut and become text. */
  public List<Event> recent(String kind, String id) {
    return find(kind, id).map(MonitoredEntry::recent).orElse(List.of());
  }

  public Optional<Latencies> latencies(String kind, String id) {
    return find(kind, id).map(MonitoredEntry::latencies);
  }

  /**
   * A page of a query's current result. It has fewer rows than the limit if they are very large.
   *
   * @param after the {@code next} of the page before, or null for the first
   * @throws Fault of kind CONFIG for a wrong argument, or OUTAGE if the query cannot answer now
   */
  public ResultPage result(String query, @Nullable String after, int limit) {
    if (limit < 1 || limit > MAX_PAGE) {
      throw Fault.config("A page has from 1 to " + MAX_PAGE + " rows.", "");
    }
    ResultRows page = resultView(query).page(after == null ? null : cursor(after), limit);
    List<ResultPage.Row> rows = new ArrayList<>();
    page.rows().forEach((id, values) -> rows.add(new ResultPage.Row(id.toString(), values)));
    String next = page.more() ? page.rows().lastKey().toString() : null;
    return new ResultPage(page.shape(), rows, page.total(), next);
  }

  /** The changes of a query from now on. The caller must close it. */
  public ResultSubscription changes(String query) {
    return new ResultSubscription(resultView(query).subscribe());
  }

  @Override
  public synchronized void close() {
    threads.close();
  }

  private Map<Key, MonitoredEntry> entries(List<Pipeline> pipelines) {
    Map<Key, List<PipelineEntry>> parts = new LinkedHashMap<>();
    for (Pipeline pipeline : pipelines) {
      for (EntryStatus status : pipeline.status()) {
        parts
            .computeIfAbsent(new Key(status.kind(), status.id()), key -> new ArrayList<>())
            .add(new PipelineEntry(pipeline, status));
      }
    }
    Map<Key, MonitoredEntry> entries = new LinkedHashMap<>();
    parts.forEach(
        (key, own) -> entries.put(key, new MonitoredEntry(own, watched.entries().get(key))));
    return entries;
  }

  private void sample() {
    DatabaseFigures figures = DatabaseFigures.of(watched.samplers());
    watched.entries().values().forEach(entry -> entry.sample(figures));
  }

  private Optional<MonitoredEntry> find(String kind, String id) {
    return Optional.ofNullable(watched.entries().get(new Key(kind, id)));
  }

  private ResultView resultView(String query) {
    return watched.pipelines().stream()
        .flatMap(pipeline -> pipeline.resultView(query).stream())
        .findFirst()
        .orElseThrow(() -> Fault.config("There is no query " + query + ".", ""));
  }

  private static UUID cursor(String text) {
    try {
      return UUID.fromString(text);
    } catch (IllegalArgumentException e) {
      throw Fault.config("That is not the start of a page.", "Pass the next of the page before.");
    }
  }
}
