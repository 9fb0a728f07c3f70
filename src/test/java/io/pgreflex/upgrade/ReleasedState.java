package io.pgreflex.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.io.InputStream;

/**
 * The two databases of a host of release 0.1.0, restored into a test's server.
 *
 * <p>That release ran pgreflex.yaml on PostgreSQL 14, with the clock set to January 2025. Then
 * shop.sql and report.sql were written by {@code pg_dump --no-owner --rows-per-insert=100}, and
 * only its comments and psql commands were removed. They must never be edited. What happened
 * before:
 *
 * <ol>
 *   <li>The host started on three customers and order 1. The reaction "sealed" was made through the
 *       API, with a password.
 *   <li>Order 2 came, fell overdue at once, and reached every reaction.
 *   <li>"paused" and "torn" were paused. Order 3 came with a total that "picky" refuses, and was
 *       updated. Orders 4 and 5 came; 4 falls overdue after a day.
 *   <li>"torn" was resumed while the table of the backlog was locked. It committed its calls, and
 *       the host was killed before it could shorten the backlog.
 *   <li>Two refunds were written to the outbox while the host was down.
 * </ol>
 */
final class ReleasedState implements AutoCloseable {
  private static final String ROLE = "upgrade_writer";

  // A dump has no slots. The outbox makes its own, and finds its events in their table.
  private static final String SLOT =
      """
      SELECT pg_create_logical_replication_slot(memo::json ->> 'slot', 'pgoutput')
      FROM pgreflex.sources WHERE id = 'shop'""";

  /** Gives the saved position this cluster's identifier, OIDs and place in the WAL. */
  private static final String MOVE =
      """
      DO $$ DECLARE saved text; old text[]; BEGIN
        SELECT regexp_replace(memo, '(?<="systemId":")\\d+', (pg_control_system()).system_identifier::text)
        INTO saved FROM pgreflex.sources WHERE id = 'shop';
        FOR old IN SELECT regexp_matches(saved, '"(pgreflex_shop\\w*)":"\\d+', 'g') LOOP
          saved := regexp_replace(saved, format('(?<="%s":")\\d+', old[1]),
            (SELECT oid::text FROM pg_publication WHERE pubname = old[1]));
        END LOOP;
        FOR old IN SELECT regexp_matches(saved, '("name":"(\\w+)"},)"oid":\\d+,"member":\\d+', 'g') LOOP
          saved := regexp_replace(saved, old[1] || '"oid":\\d+,"member":\\d+',
            (SELECT format('%s"oid":%s,"member":%s', old[1], prrelid, oid)
             FROM pg_publication_rel WHERE prrelid = old[2]::regclass));
        END LOOP;
        UPDATE pgreflex.sources SET memo = saved, position = overlay(position PLACING (
          SELECT lpad(to_hex((confirmed_flush_lsn - '0/0')::bigint), 16, '0')
          FROM pg_replication_slots WHERE database = current_database()) FROM 18)
        WHERE id = 'shop';
      END $$""";

  private static final String WAL_IS_PAST_THE_SAVED_POSITION =
      """
      SELECT pg_current_wal_lsn() - '0/0' > ('x' || substr(position, 18, 16))::bit(64)::bigint
      FROM pgreflex.sources WHERE id = 'shop'""";

  final TestDatabase shop;
  final TestDatabase report;

  ReleasedState(TestPostgres server) {
    server.admin().sql("CREATE USER " + ROLE + " SUPERUSER PASSWORD 'sealed-password'");
    report = server.createDatabase("upgrade_report", "").sql(file("report.sql"));
    shop = server.createDatabase("upgrade_shop", "").sql(file("shop.sql"));
    while (shop.value(WAL_IS_PAST_THE_SAVED_POSITION).equals("f")) {
      shop.sql("SELECT pg_logical_emit_message(true, 'test', '')", "SELECT pg_switch_wal()");
    }
    shop.sql(SLOT, MOVE);
  }

  static String file(String name) {
    return Unchecked.get(
        () -> {
          try (InputStream in = ReleasedState.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
          }
        });
  }

  @Override
  public void close() {
    shop.close();
    report.close();
    shop.server().admin().sql("DROP USER " + ROLE);
  }
}
