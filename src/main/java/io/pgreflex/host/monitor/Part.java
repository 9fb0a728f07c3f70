package io.pgreflex.host.monitor;

import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.store.Ledger;
import io.pgreflex.store.StatusBoard;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source, query or reaction within one pipeline. */
record Part(Pipeline pipeline, Vitals vitals) {
  /** How it is doing, by the word of whichever host runs it. */
  record Condition(
      String state,
      String detail,
      Reading.@Nullable Trouble lastError,
      long behindSince,
      @Nullable Instant since) {

    Reading.Health health() {
      return switch (state) {
        case "running", "reading" -> Reading.Health.GOOD;
        case "down", "stopped", "full" -> Reading.Health.FAILING;
        default -> Reading.Health.IDLE;
      };
    }
  }

  String source() {
    return pipeline.plan().id();
  }

  Condition condition(Findings findings) {
    return pipeline.isStandingBy() ? posted(findings.ledgers.get(source())) : own();
  }

  long backlogLimit() {
    return pipeline.plan().subscribers().stream()
        .filter(subscriber -> subscriber.id().equals(vitals.id()))
        .mapToLong(subscriber -> subscriber.subscription().backlogLimitBytes())
        .sum();
  }

  private Condition own() {
    StatusBoard.Line line = vitals.line();
    Reading.Trouble trouble =
        vitals
            .lastError()
            .map(
                error ->
                    new Reading.Trouble(
                        error.problem(),
                        error.remedy(),
                        error.at(),
                        error.code(),
                        vitals.isCause(error)))
            .orElse(null);
    String state = line.stateUnder(pipeline.vitals().get(0).line());
    return new Condition(state, line.detail(), trouble, line.behindSince(), vitals.since());
  }

  private Condition posted(@Nullable Ledger ledger) {
    List<StatusBoard.Line> lines = ledger == null ? List.of() : ledger.lines();
    StatusBoard.Line line = find(lines, vitals.kind(), vitals.id());
    StatusBoard.Line source = find(lines, "source", source());
    if (line == null || source == null) {
      return new Condition(Vitals.State.STANDBY.toString(), "", null, 0, null);
    }
    Reading.Trouble trouble =
        line.lastError().isEmpty()
            ? null
            : new Reading.Trouble(
                line.lastError(), "", null, null, line.lastError().equals(line.detail()));
    return new Condition(line.stateUnder(source), line.detail(), trouble, line.behindSince(), null);
  }

  private static StatusBoard.@Nullable Line find(
      List<StatusBoard.Line> lines, String kind, String id) {
    return lines.stream()
        .filter(line -> line.kind().equals(kind) && line.id().equals(id))
        .findFirst()
        .orElse(null);
  }
}
