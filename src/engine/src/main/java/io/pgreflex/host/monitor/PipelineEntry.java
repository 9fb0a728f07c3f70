package io.pgreflex.host.monitor;

import io.pgreflex.host.monitor.EntryMetrics.LastError;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.store.SavedStatus.Line;
import io.pgreflex.store.StoredFigures;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source, query or reaction within one pipeline. */
record PipelineEntry(Pipeline pipeline, EntryStatus status) {
  /** The entry's state, as reported by whichever host runs it. */
  record Condition(
      String state,
      String detail,
      @Nullable LastError lastError,
      long behindSince,
      @Nullable Instant since) {
    EntryMetrics.Health health() {
      return switch (state) {
        case "running", "reading" -> EntryMetrics.Health.GOOD;
        case "down", "stopped", "full" -> EntryMetrics.Health.FAILING;
        default -> EntryMetrics.Health.IDLE;
      };
    }
  }

  String source() {
    return pipeline.plan().id();
  }

  Condition condition(DatabaseFigures figures) {
    return pipeline.isStandingBy() ? reportedByActiveHost(figures.stored.get(source())) : own();
  }

  long backlogLimit() {
    return pipeline.plan().reactions().stream()
        .filter(planned -> planned.id().equals(status.id()))
        .mapToLong(planned -> planned.options().backlogLimitBytes())
        .sum();
  }

  private Condition own() {
    Line line = status.line();
    var error = status.lastError().orElse(null);
    LastError lastError =
        error == null
            ? null
            : new LastError(
                error.problem(), error.remedy(), error.at(), error.code(), status.isCause(error));
    String state = line.stateUnder(pipeline.status().get(0).line());
    return new Condition(state, line.detail(), lastError, line.behindSince(), status.since());
  }

  private Condition reportedByActiveHost(@Nullable StoredFigures figures) {
    List<Line> lines = figures == null ? List.of() : figures.lines();
    Line line = find(lines, status.kind(), status.id());
    Line source = find(lines, "source", source());
    if (line == null || source == null) {
      return new Condition(EntryStatus.State.STANDBY.toString(), "", null, 0, null);
    }
    String error = line.lastError();
    LastError lastError =
        error.isEmpty() ? null : new LastError(error, "", null, null, error.equals(line.detail()));
    return new Condition(
        line.stateUnder(source), line.detail(), lastError, line.behindSince(), null);
  }

  private static @Nullable Line find(List<Line> lines, String kind, String id) {
    return lines.stream()
        .filter(line -> line.kind().equals(kind) && line.id().equals(id))
        .findFirst()
        .orElse(null);
  }
}
