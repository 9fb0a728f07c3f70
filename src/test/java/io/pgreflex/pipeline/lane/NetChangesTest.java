package io.pgreflex.pipeline.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.testkit.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NetChangesTest {
  private static final Relation ITEMS = Samples.ITEMS;
  private static final Relation RESULT = Relation.ofQuery("result", ITEMS.columns());
  private static final Relation KEYLESS =
      new Relation("shop", "public", "keyless", ITEMS.columns(), List.of(), true);
  // The table items after a migration, with its columns the other way round.
  private static final Relation TURNED =
      new Relation(
          "shop",
          "public",
          "items",
          List.of(ITEMS.columns().get(1), ITEMS.columns().get(0)),
          List.of(1),
          false);

  @Test
  void theNetChangeLeavesWhatTheEventsLeave() {
    int saved = 0;
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      Model source = new Model();
      Model target = new Model();
      Relation items = ITEMS;
      List<Event> events = new ArrayList<>();
      for (int i = 0; i < 120; i++) {
        items = random.nextInt(40) > 0 ? items : items.equals(ITEMS) ? TURNED : ITEMS;
        Relation shape = List.of(items, items, RESULT, KEYLESS).get(random.nextInt(4));
        Event event = source.randomChange(shape, i, random);
        source.apply(event);
        events.add(event);
        if (random.nextInt(40) == 0 || i == 119) {
          List<Event> net = NetChanges.of(events, any -> "");
          net.forEach(target::apply);
          assertThat(target.rows).as("seed %d", seed).isEqualTo(source.rows);
          assertThat(net).extracting(Event::position).isSorted();
          saved += events.size() - net.size();
          events = new ArrayList<>();
        }
      }
    }
    assertThat(saved).isGreaterThan(10_000);
  }

  @Test
  void changesUnderDifferentKeysOfTheTargetAreKeptApart() {
    List<Event> events =
        List.of(
            change(ITEMS, 1, Operation.INSERT, null, Tuple.of("1", "a"), 0),
            change(ITEMS, 2, Operation.DELETE, Tuple.of("1", "a"), null, 0),
            change(ITEMS, 3, Operation.INSERT, null, Tuple.of("1", "b"), 0));

    assertThat(NetChanges.of(events, event -> event.row().text(1)))
        .containsExactly(events.get(1), events.get(2));
  }

  private static Event change(
      Relation shape, int number, Operation operation, Tuple before, Tuple after, int id) {
    Commit commit = new Commit("shop", 1, 8L * (1 + number / 3), 0);
    return new Event(commit, number, shape, operation, before, after, shape.isQuery() ? id : 0);
  }

  /** Tables of ids and notes. A row without a key is its id, and the note counts its copies. */
  private static final class Model {
    final Map<String, Map<String, String>> rows =
        Map.of("items", new HashMap<>(), "result", new HashMap<>(), "keyless", new HashMap<>());

    Event randomChange(Relation shape, int number, Random random) {
      Map<String, String> table = rows.get(shape.name());
      int id = 1 + random.nextInt(5);
      int other = 1 + random.nextInt(5);
      String note = shape.equals(KEYLESS) || random.nextInt(5) == 0 ? null : "note " + number;
      Tuple row = row(shape, id, note);
      if (random.nextInt(40) == 0) {
        return change(shape, number, Operation.TRUNCATE, null, null, 0);
      } else if (!table.containsKey("" + id) || (shape.equals(KEYLESS) && random.nextBoolean())) {
        return change(shape, number, Operation.INSERT, null, row, id);
      }
      Tuple old =
          shape.wholeOldRow()
              ? row(shape, id, shape.isQuery() ? table.get("" + id) : null)
              : row.only(shape.key());
      if (shape.equals(KEYLESS) || random.nextInt(4) == 0) {
        return change(shape, number, Operation.DELETE, old, null, id);
      } else if (shape.isQuery()) {
        return change(shape, number, Operation.UPDATE, old, row, id);
      }
      boolean moves = !table.containsKey("" + other) && random.nextInt(3) == 0;
      row = row(shape, moves ? other : id, note);
      Tuple sent = random.nextBoolean() ? row : row.only(shape.key());
      return change(shape, number, Operation.UPDATE, moves ? old : null, sent, id);
    }

    /** As strict as a kept table: an insert needs a free key, and an unsent value an old row. */
    void apply(Event event) {
      Relation shape = event.relation();
      Map<String, String> table = rows.get(shape.name());
      int id = shape.indexOf("id");
      Tuple row = event.after();
      if (event.operation() == Operation.TRUNCATE) {
        table.clear();
      } else if (shape.equals(KEYLESS)) {
        String key = event.row().text(id);
        String copies = table.getOrDefault(key, "");
        table.put(key, row == null ? copies.substring(1) : copies + "x");
        table.remove(key, "");
      } else if (event.operation() == Operation.INSERT) {
        assertThat(table).doesNotContainKey(row.text(id));
        table.put(row.text(id), row.text(1 - id));
      } else {
        String key = event.oldRow().text(id);
        assertThat(row == null || row.isAllSent() || table.containsKey(key)).isTrue();
        String old = table.remove(key);
        if (row != null) {
          table.put(row.text(id), row.isAllSent() ? row.text(1 - id) : old);
        }
      }
    }

    private static Tuple row(Relation shape, int id, String note) {
      return shape.equals(TURNED) ? Tuple.of(note, "" + id) : Tuple.of("" + id, note);
    }
  }
}
