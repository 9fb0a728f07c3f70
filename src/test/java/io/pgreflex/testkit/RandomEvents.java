package io.pgreflex.testkit;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Transactions in commit order, over a few keys of two tables. */
public final class RandomEvents {
  public static final List<Relation> TABLES = List.of(table("a"), table("b"));

  private final Random random;
  private long lsn = 8;

  public RandomEvents(Random random) {
    this.random = random;
  }

  /** Runs a check with each of the first seeds, and names the seed that fails. */
  public static void forSeeds(int count, Consumer<Random> check) {
    for (int seed = 0; seed < count; seed++) {
      try {
        check.accept(new Random(seed * 0x9E3779B97F4A7C15L));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("with seed " + seed, e);
      }
    }
  }

  /** The position between the last transaction and the next. */
  public Position position() {
    return new Position(1, lsn, 0);
  }

  public List<Event> transaction(int size) {
    Commit commit = new Commit("shop", 1, lsn, lsn);
    lsn += 8;
    return IntStream.range(0, size).mapToObj(ordinal -> event(commit, ordinal)).toList();
  }

  private Event event(Commit commit, int ordinal) {
    Relation table = TABLES.get(random.nextInt(TABLES.size()));
    int dice = random.nextInt(40);
    if (dice == 0) {
      return new Event(commit, ordinal, table, Operation.TRUNCATE, null, null, 0);
    }
    if (dice < 6) {
      return new Event(commit, ordinal, table, Operation.UPDATE, row(), row(), 0);
    }
    if (dice < 12) {
      return new Event(commit, ordinal, table, Operation.DELETE, row(), null, 0);
    }
    return new Event(commit, ordinal, table, Operation.INSERT, null, row(), 0);
  }

  private Tuple row() {
    return Tuple.of(String.valueOf(random.nextInt(12)));
  }

  private static Relation table(String name) {
    var columns = List.of(new ColumnDefinition("id", ColumnType.TEXT));
    return new Relation("shop", "public", name, columns, List.of(0), false);
  }
}
