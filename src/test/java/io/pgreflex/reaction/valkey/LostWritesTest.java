package io.pgreflex.reaction.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LostWritesTest {
  private final TestValkey valkey = new TestValkey();
  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
    valkey.close();
  }

  @Test
  void cachesAreRepairedAfterARestartFromAnOlderSnapshotAndAfterAFlush() {
    String entry = "kind: valkey, url: '%s', key: '{{after.id}}'".formatted(valkey.url());
    rig.source.sql("INSERT INTO items VALUES (1, 1), (2, 2)");
    rig.start(
        TestHost.SHOP
            + """
            queries: [{id: q, sources: [shop], query: 'MATCH (i:items) RETURN i.id AS id, i.n AS n'}]
            reactions:
            - {id: table, sources: [shop], prefix: 't:', value: '{{after.n}}', %1$s}
            - {id: query, queries: [q], prefix: 'q:', value: '{{after.n}}', %1$s}
            - {id: deletes, sources: [shop], prefix: 'd:', backfill: false, %1$s}
            """
                .formatted(entry));
    valkey.run("MSET", "d:1", "the application's", "other", "theirs");
    valkey.awaitEntries(
        "t:1=1", "t:2=2", "q:1=1", "q:2=2", "d:1=the application's", "other=theirs");
    valkey.run("SAVE");
    rig.source.sql("UPDATE items SET n = 10 WHERE id = 1; DELETE FROM items WHERE id = 2");
    valkey.awaitEntries("t:1=10", "q:1=10", "other=theirs");
    rig.awaitConfirmed();

    valkey.close();
    valkey.start();
    valkey.awaitEntries("t:1=10", "q:1=10", "other=theirs");
    awaitMissed();
    rig.awaitConfirmed();

    valkey.run("FLUSHALL");
    rig.source.sql("INSERT INTO items VALUES (3, 3)");
    valkey.awaitEntries("t:1=10", "q:1=10", "t:3=3", "q:3=3");
    awaitMissed();
  }

  @Test
  void aStreamThatLostEntriesWhileTheHostWasStoppedSaysSoAndGoesOn() {
    String config = stream(valkey.url());
    rig.start(config);
    append(1);
    rig.stop();
    valkey.run("SAVE");
    valkey.close();
    valkey.start();
    rig.start(config);
    append(2);
    awaitMissed();

    rig.stop();
    valkey.close();
    valkey.start();
    rig.start(config);
    awaitMissed("it");
    rig.source.sql("INSERT INTO items VALUES (3)");
    valkey.await(List.of("XLEN", "s"), "2");
  }

  @Test
  void aFailoverToAReplicaThatLagsIsNoticedAlsoByAUserWhoMayTouchOnlyOneName() {
    try (TestValkey replica = new TestValkey()) {
      valkey.run("ACL", "SETUSER", "app", "on", ">word", "~s*", "+@all");
      for (TestValkey each : List.of(valkey, replica)) {
        each.run("CONFIG", "SET", "repl-diskless-sync-delay", "0");
      }
      rig.start(stream("redis://app:word@127.0.0.1:" + valkey.port()));
      append(1);
      replica.follow(valkey);
      replica.await(List.of("XLEN", "s"), "1");
      replica.run("REPLICAOF", "NO", "ONE");
      append(2);
      rig.awaitConfirmed();
      awaitMissed();

      // The address now leads to what the replica has.
      valkey.follow(replica);
      valkey.await(List.of("XLEN", "s"), "1");
      valkey.run("REPLICAOF", "NO", "ONE");
      awaitMissed("it");
    }
  }

  private static String stream(String url) {
    return TestHost.SHOP
        + "reactions: [{id: it, sources: [shop], kind: valkey, stream: s, url: '"
        + url
        + "'}]";
  }

  private void append(int id) {
    rig.source.sql("INSERT INTO items VALUES (" + id + ")");
    valkey.await(List.of("XLEN", "s"), String.valueOf(id));
  }

  private void awaitMissed(String... reactions) {
    Eventually.holds(() -> assertThat(rig.marked()).containsExactly(reactions));
  }
}
