package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The rows that a TRUNCATE spares in one range of a query's identities. A kept table that is given
 * a whole result again thus deletes only the rows that are gone, and the others keep the columns
 * that the user has added. Each range stands alone, so it may be committed or parked by itself.
 *
 * @param identities as the text of an array
 */
public record SparedRows(String first, String last, String identities) {
  private static final int PAGE = 1000;
  // A kept result can have no column pgreflex_row, so this is no result's shape.
  private static final List<ColumnDefinition> COLUMNS =
      Stream.of("first", "last", "pgreflex_row")
          .map(name -> new ColumnDefinition(name, ColumnType.TEXT))
          .toList();

  /** PostgreSQL's order, unlike that of {@link UUID#compareTo}. */
  public static final Comparator<UUID> ORDER =
      Comparator.comparing(UUID::getMostSignificantBits, Long::compareUnsigned)
          .thenComparing(UUID::getLeastSignificantBits, Long::compareUnsigned);

  /** The ranges up to the last of the identities, which come in {@link #ORDER}, as events' rows. */
  public static void forEachRange(Consumer<Consumer<UUID>> sorted, Consumer<Tuple> ranges) {
    List<UUID> page = new ArrayList<>();
    // A range begins with the row that ended the one before.
    UUID[] first = {Event.NO_IDENTITY};
    Runnable end =
        () -> {
          UUID last = page.get(page.size() - 1);
          String array = page.stream().map(UUID::toString).collect(joining(",", "{", "}"));
          ranges.accept(Tuple.of(first[0].toString(), last.toString(), array));
          first[0] = last;
          page.retainAll(List.of(last));
        };
    sorted.accept(
        identity -> {
          if (page.size() > PAGE) {
            end.run();
          }
          page.add(identity);
        });
    if (!page.isEmpty()) {
      end.run();
    }
  }

  /** The shape of the events that carry a result's ranges. */
  public static Relation shapeFor(Relation result) {
    return Relation.ofQuery(result.name(), COLUMNS);
  }

  public static boolean isShape(Relation relation) {
    return relation.isQuery() && relation.columns().equals(COLUMNS);
  }

  public static SparedRows of(Event event) {
    Tuple row = requireNonNull(event.before());
    return new SparedRows(
        requireNonNull(row.text(0)), requireNonNull(row.text(1)), requireNonNull(row.text(2)));
  }
}
