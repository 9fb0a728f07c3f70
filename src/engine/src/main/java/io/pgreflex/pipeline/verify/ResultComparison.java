package io.pgreflex.pipeline.verify;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.verify.ResultPages.Page;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Compares the kept table of a query with its result, page by page. */
public final class ResultComparison implements TableComparison {
  private static final int ROWS_AT_ONCE = 4096;

  private final ResultPages pages;
  private final String query;
  private final Function<Relation, HeldRows> heldOf;
  private CompletableFuture<Page> next;
  private boolean done;

  /** {@code heldOf} takes the shape of the result. */
  public ResultComparison(ResultPages pages, String query, Function<Relation, HeldRows> heldOf) {
    this.pages = pages;
    this.query = query;
    this.heldOf = heldOf;
    next = pages.ask(query, 0, 0);
  }

  @Override
  public boolean step(Follower follower, Differences found) {
    if (next.isCompletedExceptionally()) {
      throw Fault.outage("The query " + query + " is not running.");
    }
    Page page = next.getNow(null);
    if (page == null || !follower.hasPassed(page.shape(), page.position())) {
      return false;
    }
    HeldRows held = heldOf.apply(page.shape());
    List<Event> rows = page.rows();
    for (int from = 0; from < rows.size(); from += ROWS_AT_ONCE) {
      found.add(held.differences(rows.subList(from, Math.min(rows.size(), from + ROWS_AT_ONCE))));
    }
    found.compared(rows.size());
    findExtra(page, held.ranges().orElseThrow().keysIn(page.range()), found);
    done = page.number() == page.count() - 1;
    next = done ? next : pages.ask(query, page.number() + 1, page.count());
    return true;
  }

  @Override
  public boolean isDone() {
    return done;
  }

  /** A page is given before any later change is, so a lane that has those has the page too. */
  @Override
  public Position barrier() {
    return next.isDone() && !next.isCompletedExceptionally()
        ? next.join().position()
        : Position.END;
  }

  @Override
  public void abandon() {
    next.cancel(false);
  }

  private static void findExtra(Page page, HeldKeys held, Differences found) {
    Set<UUID> wanted = page.rows().stream().map(Event::identity).collect(Collectors.toSet());
    List<String> from = null;
    do {
      HeldKeys.Page keys = held.page(page.shape(), from);
      found.add(
          keys.keys().stream()
              .map(key -> UUID.fromString(key.get(0)))
              .filter(identity -> !wanted.contains(identity))
              .map(
                  identity ->
                      new HeldRows.Difference(
                          page.event(Operation.DELETE, identity, Tuple.of()), Operation.DELETE))
              .toList());
      from = keys.next();
    } while (from != null);
  }
}
