package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atMost;

import java.util.List;

/** The sources of messages. */
final class Messages {
  // The source's queue holds this many, so none is dropped even if the sender is the faster.
  private static final long MOST_NOTIFICATIONS = 200_000;
  private static final String NOTIFY =
      """
      DO $$ BEGIN
        FOR low IN 1 .. %d BY 100 LOOP
          PERFORM pg_notify('alerts', i::text) FROM generate_series(low, low + 99) i;
          COMMIT;
        END LOOP;
      END $$""";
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

  private Messages() {}

  /** Nothing keeps notifications for a drain, so they are counted while one session sends them. */
  static List<Figure> notifications(Track track, long wanted) throws Exception {
    long rows = Math.min(wanted, MOST_NOTIFICATIONS);
    try (Stage stage = track.stage();
        Child host = Pgreflex.withHandlers("notify").start(stage, rows)) {
      Pgreflex.awaitReady(host, stage);
      stage.source().run("SET synchronous_commit = off", NOTIFY.formatted(rows));
      Outcome outcome = Finish.tally(host, stage, Written.upTo(rows));
      return List.of(Figure.alone("Notifications to a handler", "1/s", outcome.rate()));
    }
  }

  static List<Figure> polling(Track track, Load load) throws Exception {
    try (Stage stage = track.stage()) {
      Outcome outcome =
          Track.catchUp(Pgreflex.withHandlers("poll"), stage, load.writeTo(stage.source()));
      return List.of(Figure.alone("Polled rows to a handler", "rows/s", outcome.rate()));
    }
  }

  /** What a subscription costs the application while no host runs, and the drain of its events. */
  static List<Figure> outbox(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      Pgreflex host = Pgreflex.withHandlers("outbox");
      // A host's first start installs the schema.
      host.createSlot(stage);
      stage.source().run(SUBSCRIBE);
      double ours = microsPerRow(stage, rows);
      Outcome drain = Track.catchUp(host, stage, Written.upTo(rows));
      stage.source().run(PLAIN_TRIGGER);
      double theirs = microsPerRow(stage, rows);
      return List.of(
          new Figure("Insert with a subscription", "us", ours, "plain trigger", theirs, atMost(1)),
          Figure.alone("Outbox events to a handler", "1/s", drain.rate()));
    }
  }

  private static double microsPerRow(Stage stage, long rows) throws Exception {
    stage.source().run("TRUNCATE orders", "CHECKPOINT", "SET synchronous_commit = off");
    long start = System.nanoTime();
    stage.source().run("CALL insert_orders(" + rows + ", 100)");
    return (System.nanoTime() - start) / 1e3 / rows;
  }
}
