package io.pgreflex.reaction.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.MessageEvents;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Example;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs examples/cache. */
class CacheExampleTest {
  private final TestValkey valkey = new TestValkey();
  private final Example example = new Example("cache");
  private final TestDatabase database = example.database;

  @BeforeEach
  void connect() {
    example.environment.put("VALKEY_URL", valkey.url());
  }

  @AfterEach
  void close() {
    example.close();
    valkey.close();
  }

  @Test
  void anOutsideWriteShowsInTheCacheEvenIfItsNotificationIsLost() {
    assertThat(example.folder.resolve("trigger.sql")).hasContent(trigger("t_msg"));
    example.load("trigger.sql");
    database.sql("INSERT INTO t_msg VALUES (1, 1, 'old'), (2, 1, 'doomed')");
    valkey.run("SET", "session:1", "theirs");

    try (Host host = example.start()) {
      valkey.awaitEntries("session:1=theirs", entry(1, "old"), entry(2, "doomed"));
      database.sql("UPDATE t_msg SET subject = 'new' WHERE msg_id = 1");
      valkey.awaitEntries("session:1=theirs", entry(1, "new"), entry(2, "doomed"));

      cutAndWrite(
          "UPDATE t_msg SET subject = 'unheard' WHERE msg_id = 1; DELETE FROM t_msg WHERE msg_id = 2");
      valkey.awaitEntries("session:1=theirs", entry(1, "unheard"));

      database.sql("UPDATE t_msg SET msg_id = 3");
      valkey.awaitEntries("session:1=theirs", entry(3, "unheard"));
      database.sql("TRUNCATE t_msg");
      valkey.awaitEntries("session:1=theirs");
      assertThat(host.failure()).isNotDone();
    }
  }

  @Test
  void theTriggerFailsNoWriteWhateverTheNamesOrTheSizeOfAKey() {
    database.sql("CREATE TABLE \"It's $$\" (\"a\"\"$$\" text PRIMARY KEY)");
    database.sql(trigger("public.It's $$"));
    List<String> heard = new ArrayList<>();
    try (Capture capture =
        new NotifySettings(database.settings(), List.of("msg_new")).create("n").open(null, false)) {
      database.sql(
          "INSERT INTO \"It's $$\" VALUES ('x')",
          "INSERT INTO \"It's $$\" VALUES (repeat('é', 4000))",
          "ALTER TABLE \"It's $$\" RENAME \"a\"\"$$\" TO b",
          "INSERT INTO \"It's $$\" VALUES ('y')");
      Eventually.holds(
          () -> {
            capture.read().events().stream()
                .filter(e -> e.after() != null)
                .forEach(e -> heard.add(e.after().text(MessageEvents.BODY)));
            assertThat(heard).containsExactly("{\"a\\\"$$\" : \"x\"}", "TRUNCATE", "TRUNCATE");
          });
    }
  }

  private String trigger(String table) {
    return Admin.generator(example.config(), example.environment).trigger(table, null, null);
  }

  /** No connection is let in from before the listener's is cut until the write has committed. */
  private void cutAndWrite(String write) {
    TestDatabase admin = database.server().admin();
    String allow = "ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS ";
    Unchecked.run(
        () -> {
          try (Connection writer = database.connect();
              Statement statement = writer.createStatement()) {
            admin.sql(allow + false);
            statement.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
                    + " WHERE datname = current_database() AND application_name = 'pgreflex listen'");
            statement.execute(write);
          } finally {
            admin.sql(allow + true);
          }
        });
  }

  private static String entry(int id, String subject) {
    return "msg:%d={\"id\" : %1$d, \"subject\" : \"%s\", \"history\" : \"Support\"}"
        .formatted(id, subject);
  }
}
