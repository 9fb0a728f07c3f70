package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.api.Operation;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryRows;
import io.pgreflex.pipeline.verify.Follower;
import io.pgreflex.pipeline.verify.ResultPages;
import io.pgreflex.pipeline.verify.Verification;
import io.pgreflex.pipeline.verify.VerificationSlot;
import io.pgreflex.query.Query;
import io.pgreflex.store.Verifications;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the queries of a run, and gives their results to the lanes that verify. Both happen on
 * the source's thread, between two batches.
 */
final class QueryVerifier {
  // Each page costs a pass over the whole result, and is held in the heap.
  private static final long PAGE_ROWS = Runtime.getRuntime().maxMemory() / 8192;

  private final PipelineEntries entries;
  private final RunContext context;
  private final ResultPages pages;
  private final Predicate<String> isOwed;
  private final Map<LiveQuery, VerificationSlot> slots = new LinkedHashMap<>();
  // An earlier run may have delivered anything before this position.
  private @Nullable Position caughtUp;

  /** {@code isOwed} says whether a query is yet to give a follower its whole result. */
  QueryVerifier(
      PipelineEntries entries,
      RunContext context,
      List<LiveQuery> queries,
      ResultPages pages,
      Predicate<String> isOwed) {
    this.isOwed = isOwed;
    this.entries = entries;
    this.context = context;
    this.pages = pages;
    queries.forEach(query -> slots.put(query, new VerificationSlot()));
  }

  /** Takes the source's due requests. Any thread may call this. */
  void verify(List<Verifications.Request> due) {
    slots.forEach((query, slot) -> slot.offer(query.id(), due));
  }

  /** Call it after each batch. Returns whether a query is to be repaired, which takes a new run. */
  boolean step(EventBatch batch) {
    boolean repairs = false;
    for (Map.Entry<LiveQuery, VerificationSlot> each : slots.entrySet()) {
      each.getValue().running().ifPresent(running -> running.observe(batch.events()));
      if (!batch.open() && isSettled(each.getKey())) {
        repairs |= step(each.getKey(), each.getValue(), batch);
      }
    }
    if (!batch.open()) {
      pages.wanted().forEach(wanted -> give(wanted, batch.next()));
    }
    return repairs;
  }

  void close() {
    slots.values().forEach(VerificationSlot::abandon);
  }

  private boolean step(LiveQuery query, VerificationSlot slot, EventBatch last) {
    Verification running =
        slot.due(request -> new Verification(context, request, parts(query.query()))).orElse(null);
    if (running == null) {
      return false;
    } else if (!running.isDone()) {
      var unused =
          running.step(
              new Follower() {
                @Override
                public Duration patience() {
                  return Duration.ZERO;
                }

                @Override
                public boolean hasPassed(Relation table, Position position) {
                  return context.capture().hasPassed(table, position, last);
                }
              });
      return false;
    }
    context
        .store()
        .transaction(
            () -> {
              if (running.needsRepair()) {
                context.store().queries().lowerCeiling(query.id(), Position.END);
              }
              slot.finish(entries.query(query.id()));
            });
    return running.needsRepair();
  }

  private List<Verification.Part> parts(Query query) {
    return context.capture().tables().stream()
        .filter(query::reads)
        .map(table -> Verification.Part.of(context, table, () -> new QueryRows(query, table)))
        .toList();
  }

  private void give(ResultPages.Wanted wanted, Position at) {
    LiveQuery live =
        slots.keySet().stream()
            .filter(query -> query.id().equals(wanted.query()))
            .findAny()
            .orElse(null);
    if (live == null) {
      wanted.page().cancel(false);
      return;
    }
    caughtUp = requireNonNullElseGet(caughtUp, context.capture()::end);
    if (isSettled(live) && !at.isBefore(caughtUp) && !isOwed.test(live.id())) {
      Query query = live.query();
      int count = wanted.count() > 0 ? wanted.count() : pagesFor(live);
      var page =
          new ResultPages.Page(query.result(), at, wanted.number(), count, new ArrayList<>());
      live.blaming(
          () ->
              query.scan(
                  identity -> ResultPages.pageOf(identity, count) == wanted.number(),
                  (identity, row) -> page.rows().add(page.event(Operation.INSERT, identity, row))));
      wanted.page().complete(page);
    }
  }

  private static int pagesFor(LiveQuery live) {
    long[] rows = {0};
    live.blaming(() -> rows[0] = live.query().scan(any -> false, (identity, row) -> {}));
    return Integer.highestOneBit(Math.toIntExact(2 * (rows[0] / PAGE_ROWS) + 1));
  }

  private static boolean isSettled(LiveQuery query) {
    return !query.isFilling() && query.read().isDone();
  }
}
