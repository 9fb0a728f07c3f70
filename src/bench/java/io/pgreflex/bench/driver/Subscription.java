package io.pgreflex.bench.driver;

import java.sql.SQLException;
import java.time.Instant;

/** PostgreSQL's own logical replication, with its default settings. */
record Subscription(Finish finish, boolean copiesData) implements Contender {
  Subscription(Finish finish) {
    this(finish, false);
  }

  @Override
  public String name() {
    return "Subscription";
  }

  @Override
  public void createSlot(Stage stage) throws SQLException {
    stage.source().publish("mirror");
  }

  @Override
  public Running start(Stage stage, long rows) throws SQLException {
    Instant started = Instant.now();
    stage
        .target()
        .run(
            "CREATE SUBSCRIPTION mirror CONNECTION '%s' PUBLICATION mirror WITH (%s)"
                .formatted(stage.source().dsn(), "create_slot = false, copy_data = " + copiesData));
    return new Running() {
      @Override
      public Instant started() {
        return started;
      }

      @Override
      public void close() throws SQLException {
        stage.target().run("DROP SUBSCRIPTION mirror");
      }
    };
  }
}
