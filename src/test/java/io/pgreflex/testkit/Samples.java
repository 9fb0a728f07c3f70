package io.pgreflex.testkit;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Events and sinks for tests that drive a reaction without a pipeline. */
public final class Samples {
  public static final Commit READ = Commit.ofRead("shop", new Position(1, 0x1000, 0));
  public static final Commit COMMIT = new Commit("shop", 1, 0x1000, 1_700_000_000_000_000L);
  public static final Relation ITEMS =
      new Relation(
          "shop",
          "public",
          "items",
          List.of(
              new ColumnDefinition("id", ColumnType.of("integer", ColumnType.Kind.INTEGER)),
              new ColumnDefinition("note", ColumnType.TEXT)),
          List.of(0),
          false);
  private static final Relation MESSAGES = MessageEvents.shape("shop", ColumnType.JSONB);

  private Samples() {}

  /** Its ordinal is its id. */
  public static Event item(int id, String note) {
    return new Event(COMMIT, id, ITEMS, Operation.INSERT, null, Tuple.of("" + id, note), 0);
  }

  public static Event message(String body, String headers) {
    return MessageEvents.of(COMMIT, 0, MESSAGES, Tuple.of(body, headers), 7);
  }

  /** The reaction of a config that has these keys in flow style. */
  public static Reaction reaction(String keys) {
    String yaml = TestHost.SHOP + "reactions: [{id: it, sources: [shop], " + keys + "}]";
    Path file = HostProcess.folderWith(yaml).resolve("pgreflex.yaml");
    Map<String, String> environment = Map.of("SOURCE", "postgres://unused@127.0.0.1/unused");
    return HostConfig.load(file, environment, name -> name).reactions().get(0).reaction();
  }

  public static Sink sink(String keys) {
    return reaction(keys).open(new CheckpointOwner("it", "shop", UUID.randomUUID(), 1, "all", ""));
  }

  /** Writes events to a new sink, and closes it. */
  public static void write(String keys, Event... events) throws Rejection {
    try (Sink sink = sink(keys)) {
      sink.write(List.of(events), false);
    }
  }
}
