package io.pgreflex.pipeline.verify;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.KeyRange;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Takes the rows of queries' results from the source's thread to the lanes that compare them. */
public final class ResultPages {
  /**
   * The rows in one of several equal ranges of identities, as they are at a position.
   *
   * @param rows as inserts
   */
  public record Page(Relation shape, Position position, int number, int count, List<Event> rows) {
    /** The event of a row that the result has, or lacks. */
    public Event event(Operation operation, UUID identity, Tuple row) {
      boolean has = operation == Operation.INSERT;
      return new Event(
          Commit.ofRead(shape.feed(), position),
          0,
          shape,
          operation,
          has ? null : row,
          has ? row : null,
          identity);
    }

    /** Its identities, as keys. */
    KeyRange range() {
      return new KeyRange(
          number == 0 ? null : lastOf(number - 1), number == count - 1 ? null : lastOf(number));
    }

    private List<String> lastOf(int page) {
      return List.of(new UUID((page + 1L) * width(count) - 1, -1).toString());
    }
  }

  /** {@code count} is 0 for the first page, whose answer decides it. */
  public record Wanted(String query, int number, int count, CompletableFuture<Page> page) {}

  private final Queue<Wanted> waiting = new ConcurrentLinkedQueue<>();

  /** The page of a row. The count must be a power of two. */
  public static int pageOf(UUID identity, int count) {
    return count == 1
        ? 0
        : (int) Long.divideUnsigned(identity.getMostSignificantBits(), width(count));
  }

  /** The pages that have not been given yet. */
  public List<Wanted> wanted() {
    waiting.removeIf(each -> each.page.isDone());
    return List.copyOf(waiting);
  }

  CompletableFuture<Page> ask(String query, int number, int count) {
    Wanted wanted = new Wanted(query, number, count, new CompletableFuture<>());
    waiting.add(wanted);
    return wanted.page;
  }

  private static long width(int count) {
    return Long.divideUnsigned(-1, count) + 1;
  }
}
