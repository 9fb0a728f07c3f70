package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.util.List;

/** What an outbox subscription costs the application, with no host running. */
final class Writes {
  private static final String SUBSCRIBE =
      """
      INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)
      VALUES ('placed', 1, 'INSERT', 'public', 'orders')""";
  private static final String PLAIN_TRIGGER =
      """
      DELETE FROM pgstream.subscriptions;
      CREATE TABLE outbox (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(), payload jsonb, metadata jsonb,
        stream_id bigint, created_at timestamptz DEFAULT now());
      CREATE FUNCTION plain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO outbox (stream_id, metadata, payload) VALUES (1, '{}', jsonb_build_object(
          'tg_name', 'placed', 'tg_op', TG_OP, 'tg_table_name', TG_TABLE_NAME,
          'tg_table_schema', TG_TABLE_SCHEMA, 'new', to_jsonb(NEW), 'old', NULL,
          'timestamp', (extract(epoch FROM clock_timestamp()) * 1000)::bigint));
        RETURN NULL;
      END $$;
      CREATE TRIGGER plain AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION plain()""";

  private Writes() {}

  static List<Figure> outbox(Track track, long rows) throws Exception {
    try (Stage stage = Stage.open(track.source(), track.target(), "outbox-" + track.run())) {
      // A host's first start installs the schema.
      Pgreflex.stock("outbox", Finish::tally).createSlot(stage);
      stage.source().run(SUBSCRIBE);
      double ours = microsPerRow(stage, rows / 5);
      stage.source().run(PLAIN_TRIGGER);
      double theirs = microsPerRow(stage, rows / 5);
      return List.of(
          new Figure("Insert with a subscription", "us", ours, "plain trigger", theirs, atMost(1)));
    }
  }

  private static double microsPerRow(Stage stage, long rows) throws Exception {
    stage.source().run("TRUNCATE orders", "CHECKPOINT", "SET synchronous_commit = off");
    long start = System.nanoTime();
    stage.source().run("CALL insert_orders(" + rows + ", 100)");
    return (System.nanoTime() - start) / 1e3 / rows;
  }
}
