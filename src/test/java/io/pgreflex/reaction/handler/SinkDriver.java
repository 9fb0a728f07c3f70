package io.pgreflex.reaction.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testkit.Unchecked;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plays the pipeline's part towards one sink. */
public final class SinkDriver {
  private static final Relation ITEMS =
      new Relation(
          "shop",
          "public",
          "items",
          List.of(new ColumnDefinition("id", ColumnType.of("integer", Kind.INTEGER))),
          List.of(0),
          false);

  private SinkDriver() {}

  public static Reaction reaction(ReactionSettings settings, Function<String, Object> beans) {
    ReactionOptions options = ReactionOptions.of("test", List.of(), List.of("shop"));
    return settings.create(new ReactionSettings.Context(options, beans));
  }

  public static Sink open(Reaction reaction) {
    return reaction.open(new CheckpointOwner("test", "shop", UUID.randomUUID(), 1, "all", ""));
  }

  /** An insert of each id into public.items. Ids with the same tens share a transaction. */
  public static List<Event> inserts(int... ids) {
    return IntStream.of(ids)
        .mapToObj(
            id -> {
              Commit commit = new Commit("shop", 0, id / 10, 0);
              return new Event(
                  commit, id % 10, ITEMS, Operation.INSERT, null, Tuple.of("" + id), 0);
            })
        .toList();
  }

  public static void assertRejected(
      Sink sink, List<Event> events, int from, int to, String reason) {
    assertThatThrownBy(() -> sink.write(events, false))
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(
            Rejection.class, e -> assertThat(List.of(e.from(), e.to())).containsExactly(from, to));
  }

  public static void assertOutage(Unchecked.Work work, String problem) {
    assertThatThrownBy(work::run)
        .hasMessageContaining(problem)
        .extracting(e -> e instanceof PartialWrite partial ? partial.outage() : e)
        .isInstanceOfSatisfying(
            Fault.class, e -> assertThat(e.kind()).isEqualTo(Fault.Kind.OUTAGE));
  }
}
