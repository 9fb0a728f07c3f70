package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.source.postgres.SourceTableSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Opens and reads the source {@code postgres} without a pipeline. */
public final class Captures {
  /** The id of the source, and so the feed of its relations. */
  public static final String SOURCE = "db";

  private Captures() {}

  /** A first start on the named tables. */
  public static Capture open(TestDatabase database, String... tables) {
    return ofTables(database.settings(), tables).create(SOURCE).open(null, false);
  }

  /**
   * The batches of all that has been committed and not yet read. The last ends with a clock event.
   */
  public static List<EventBatch> batches(Capture capture) {
    capture.tick();
    Instant limit = Instant.now().plusSeconds(120);
    List<EventBatch> batches = new ArrayList<>();
    EventBatch batch;
    do {
      assertThat(Instant.now()).as("the tick arrives").isBefore(limit);
      batch = capture.read();
      batches.add(batch);
    } while (batch.events().stream().noneMatch(Captures::isClock));
    return batches;
  }

  /** The changes that have been committed and not yet read. */
  public static List<Event> drain(Capture capture) {
    return batches(capture).stream()
        .flatMap(b -> b.events().stream())
        .filter(e -> !isClock(e))
        .toList();
  }

  private static boolean isClock(Event event) {
    return event.relation().equals(Relation.CLOCK);
  }

  /** Tracks all changes of the named tables. */
  public static PostgresSourceSettings ofTables(ConnectionSettings connection, String... tables) {
    List<SourceTableSettings> named = Stream.of(tables).map(SourceTableSettings::of).toList();
    return new PostgresSourceSettings(
        connection, named, List.of(), null, List.of(), null, null, List.of(), null, null, null);
  }
}
