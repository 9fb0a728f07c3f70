package io.pgreflex.source.outbox;

import static io.pgreflex.source.outbox.OutboxDatabase.extensions;
import static io.pgreflex.source.outbox.OutboxDatabase.subscription;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.pipeline.Capture;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SubscriptionsTest {
  static final String ROUTE_BY_REGION =
      """
      INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name, metadata_extensions)
      VALUES (
        'order-created', 1, 'INSERT', 'public', 'orders',
        '[
          {"json_path": "topic", "expression": "''orders-'' || new.region"}
        ]'
      );
      """;
  private static final String ENRICH =
      """
      INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name, payload_extensions)
      VALUES (
        'order-created', 1, 'INSERT', 'public', 'orders',
        '[
          {"json_path": "total_formatted", "expression": "''$'' || new.total::text"},
          {"json_path": "order_date", "expression": "new.created_at::date::text"}
        ]'
      );
      """;

  private TestDatabase db;

  @AfterEach
  void drop() {
    db.close();
  }

  @Test
  void aSubscriptionThatWaitsForItsTableHoldsUpNoWriter() throws Exception {
    db = OutboxDatabase.open(TestPostgres.shared().newDatabase());
    // As an earlier release left it.
    OutboxDatabase.install(db.sql("DROP FUNCTION pgstream.acquire, pgstream.lock_briefly CASCADE"));
    try (Connection open = db.connect()) {
      open.createStatement().execute("BEGIN; INSERT INTO orders VALUES (1)");
      var subscribed =
          CompletableFuture.runAsync(() -> db.sql(OutboxDatabase.subscription("k", "INSERT")));
      db.awaitRows(
          "SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass AND NOT granted", "1");
      db.sql("SET lock_timeout = '10s'; INSERT INTO orders VALUES (2)");
      open.createStatement().execute("COMMIT");
      subscribed.get();
    }
    assertThat(
            db.sql("INSERT INTO orders VALUES (3)")
                .rows("SELECT payload #>> '{new,id}' FROM pgstream.events"))
        .containsExactly("3");
  }

  @Test
  void eventsThatRowSecurityHidesAreNotPassedOver() {
    db = OutboxDatabase.open(TestPostgres.shared().newDatabase());
    String role = OutboxDatabase.newRole(db);
    db.sql(
        "GRANT USAGE ON SCHEMA pgstream TO %1$s; GRANT ALL ON ALL TABLES IN SCHEMA pgstream TO %1$s"
            .formatted(role),
        "ALTER TABLE pgstream.events ENABLE ROW LEVEL SECURITY");
    var connection = ConnectionSettings.of(db.dsn().replace("postgres@", role + ":secret@"));
    var settings = new OutboxSettings(connection, null, null, OutboxSettings.Delivery.TABLE);
    try (Capture capture = settings.create("o").open(null, false)) {
      assertThatThrownBy(capture::read).hasMessageContaining("row-level security");
    }
  }

  @ParameterizedTest
  @MethodSource("io.pgreflex.testkit.TestPostgres#versions")
  void theDocumentedSubscriptionsGiveTheDocumentedEvents(TestPostgres server) {
    db = OutboxDatabase.open(server.newDatabase());
    db.sql(ENRICH, "INSERT INTO orders VALUES (456, 99.99)");
    assertThat(
            take("payload #> '{new,id}', payload #> '{new,total}', payload - 'new' - 'timestamp'"))
        .containsExactly(
            """
            456|99.99|{"old": null, "tg_op": "INSERT", "tg_name": "order-created", \
            "order_date": "2024-12-12", "tg_table_name": "orders", "tg_table_schema": "public", \
            "total_formatted": "$99.99"}""");

    db.sql(
        ROUTE_BY_REGION,
        "INSERT INTO orders (id, region) VALUES (1, 'us-east-1'), (2, 'eu-west-1')");
    assertThat(
            take(
                "metadata ->> 'topic', payload ? 'topic', (payload -> 'timestamp')::bigint > 1e12"))
        .containsExactly("orders-us-east-1|f|t", "orders-eu-west-1|f|t");
  }

  @Test
  void expressionsSeeTheRowAndTheWritersIdentityAndSettings() {
    open();
    String writer = OutboxDatabase.newRole(db);
    db.sql(
        """
        GRANT INSERT ON orders TO %1$s; CREATE SCHEMA auth; GRANT USAGE ON SCHEMA auth TO %1$s;
        CREATE FUNCTION auth.uid() RETURNS int RETURN current_setting('request.sub')::int;
        CREATE FUNCTION auth.role() RETURNS text RETURN current_user
        """
            .formatted(writer),
        subscription(
            "all",
            "INSERT",
            "metadata",
            "{\"topic\": \"static\", \"a\": {\"kept\": 1, \"b\": 2}}",
            "metadata_extensions",
            extensions(
                "topic", "'events-' || tg_table_name",
                "a.b.c", "'orders-' || new.priority",
                "a.b.d", "tg_op || tg_table_schema -- a comment"),
            "payload_extensions",
            extensions(
                "context.user_id", "auth.uid()::text",
                "context.role", "auth.role()",
                "tenant_id", "current_setting('app.tenant_id', true)",
                "year", "extract(year from new.created_at)::int",
                "full_name", "new.first_name || ' ' || new.last_name")),
        "SET ROLE " + writer + "; SET request.sub = 7; SET app.tenant_id = 'acme'",
        "INSERT INTO orders VALUES (1, 1, 'eu', 'high', 'Ada', 'O''Neil \"x\"')");
    assertThat(
            take(
                "metadata, payload -> 'context', payload ->> 'tenant_id', payload -> 'year', payload ->> 'full_name'"))
        .containsExactly(
            """
            {"a": {"b": {"c": "orders-high", "d": "INSERTpublic"}, "kept": 1}, "topic": "events-orders"}|\
            {"role": "%s", "user_id": "7"}|acme|2024|Ada O'Neil "x\""""
                .formatted(writer));
  }

  @Test
  void theTriggersFollowTheSubscriptionsWithinTheirTransaction() {
    open()
        .sql(
            subscription(
                "big", "UPDATE", "when_clause", "new.total > old.total", "column_names", "{total}"),
            subscription("gone", "DELETE", "column_names", "{id,region}"),
            "BEGIN; " + subscription("undone", "INSERT") + "; ROLLBACK",
            "INSERT INTO orders VALUES (1, 5); UPDATE orders SET total = 6; UPDATE orders SET total = 2",
            "UPDATE pgstream.subscriptions SET when_clause = NULL, key = 'any' WHERE key = 'big'; UPDATE orders SET total = 1",
            "DELETE FROM orders");
    assertThat(db.value("SELECT count(DISTINCT row_key) FROM pgstream.events")).isEqualTo("1");
    assertThat(take("payload ->> 'tg_name', payload -> 'old', payload -> 'new'"))
        .containsExactly(
            "big|{\"total\": 5}|{\"total\": 6}",
            "any|{\"total\": 2}|{\"total\": 1}",
            "gone|{\"id\": 1, \"region\": null}|null");
    db.sql(
        subscription("k", "INSERT"),
        "ALTER TABLE orders RENAME TO old",
        "TRUNCATE pgstream.subscriptions");
    assertThat(
            db.rows(
                "SELECT tgname FROM pg_trigger WHERE tgname ~ '^pgstream' UNION SELECT proname FROM pg_proc WHERE proname ~ '^pgstream'"))
        .isEmpty();
  }

  @Test
  void wideTablesNamesakesAndSeveralStreamsStayApart() {
    String columns =
        IntStream.range(0, 200).mapToObj(i -> "c" + i + " int DEFAULT 1").collect(joining(","));
    open()
        .sql(
            "CREATE SCHEMA \"o'ther\"; CREATE TABLE \"o'ther\".orders (" + columns + ")",
            subscription("k", "INSERT"),
            """
        INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name, column_names)
        SELECT 'k', s, 'INSERT', 'o''ther', 'orders', ARRAY(SELECT 'c' || generate_series(1, 100 + s))
        FROM generate_series(1, 2) s
        """,
            "INSERT INTO orders VALUES (1); INSERT INTO \"o'ther\".orders DEFAULT VALUES");
    assertThat(
            take(
                "stream_id, payload ->> 'tg_table_schema', (SELECT count(*) FROM jsonb_each(payload -> 'new'))"))
        .containsExactlyInAnyOrder("1|public|7", "1|o'ther|101", "2|o'ther|102");
  }

  @Test
  void aBadSubscriptionIsRefusedWhenItIsSaved() {
    open();
    refuses("when_clause is not valid", "when_clause", "new.total");
    refuses("when_clause is not valid", "when_clause", "old.total > 1");
    refuses("has no column nope", "column_names", "{id,nope}");
    refuses("no field \"nope\"", "payload_extensions", extensions("a", "new.nope"));
    refuses("does not exist", "metadata_extensions", extensions("a", "nope(new.id)"));
    refuses("syntax error", "payload_extensions", extensions("a", "1 +"));
    refuses("set-returning", "payload_extensions", extensions("a", "generate_series(1, 2)"));
    refuses("a.b collides with a", "payload_extensions", extensions("a", "1", "a.b", "2"));
    refuses("collides with tg_op", "payload_extensions", extensions("tg_op", "1"));
    refuses("has the entry", "payload_extensions", "[{\"path\": \"a\"}]");
    assertThatThrownBy(
            () ->
                db.sql(
                    subscription("k", "INSERT")
                        .replace("'public', 'orders'", "'pgstream', 'events'")))
        .hasStackTraceContaining("no table pgstream.events to subscribe to");
  }

  @Test
  void whatFailsLaterMarksTheEventAndLetsTheWriteThrough() {
    open()
        .sql(
            subscription(
                "k",
                "INSERT",
                "column_names",
                "{id,region}",
                "payload_extensions",
                extensions("a", "1 / new.id")),
            "INSERT INTO orders VALUES (0), (1)",
            "ALTER TABLE orders DROP region; INSERT INTO orders VALUES (2)");
    assertThat(take("payload -> 'new', error"))
        .containsExactly(
            "{\"id\": 0, \"region\": null}|division by zero",
            "{\"id\": 1, \"region\": null}|NULL",
            "{\"id\": 2}|record \"new\" has no field \"region\"");

    db.sql(
        subscription("k", "INSERT"),
        "ALTER TABLE orders RENAME id TO number; ALTER TABLE orders ADD doc json",
        "INSERT INTO orders (number, doc) VALUES (3, '1'), (4, '\"\\u0000\"')");
    assertThat(take("payload #> '{new,number}', error"))
        .containsExactly("3|NULL", "NULL|unsupported Unicode escape sequence");
    assertThat(db.value("SELECT count(*) FROM orders")).isEqualTo("5");
  }

  @Test
  void onlyATablesOwnerSubscribesAndNeedsNoOtherRight() {
    open();
    String author = OutboxDatabase.newRole(db);
    String become = "SET ROLE " + author;
    db.sql(
        """
        GRANT USAGE ON SCHEMA pgstream TO %1$s; GRANT ALL ON pgstream.subscriptions TO %1$s;
        GRANT CREATE ON SCHEMA public TO %1$s; CREATE TABLE secrets (s text)
        """
            .formatted(author),
        subscription("theirs", "UPDATE"));
    assertThatThrownBy(() -> db.sql(become, subscription("k", "INSERT")))
        .hasStackTraceContaining("only the owner");
    assertThatThrownBy(() -> db.sql(become, "DELETE FROM pgstream.subscriptions"))
        .hasStackTraceContaining("must be owner");

    db.sql(
        "TRUNCATE pgstream.subscriptions; DROP TABLE orders",
        become,
        "CREATE TABLE orders (id int PRIMARY KEY) PARTITION BY LIST (id)");
    String peek =
        subscription(
            "k", "INSERT", "payload_extensions", extensions("a", "(SELECT s FROM secrets)"));
    assertThatThrownBy(() -> db.sql(become, peek))
        .hasStackTraceContaining("permission denied for table secrets");
    db.sql(
        become,
        subscription("k", "INSERT", "payload_extensions", extensions("who", "current_user")),
        "CREATE TABLE rest PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (1); DELETE FROM pgstream.subscriptions");
    assertThat(take("payload ->> 'who'")).containsExactly(author);
  }

  @Test
  void aWriterCanNeitherMakeUpAnEventNorReadOne() {
    open();
    String writer = OutboxDatabase.newRole(db);
    String become = "SET ROLE " + writer;
    db.sql(
        "GRANT INSERT ON orders TO %1$s; GRANT USAGE ON SCHEMA pgstream TO %1$s; CREATE SCHEMA own AUTHORIZATION %1$s"
            .formatted(writer),
        subscription(
            "k",
            "INSERT",
            "when_clause",
            "new.id > 1",
            "metadata_extensions",
            extensions("topic", "upper(new.region)")));
    assertThatThrownBy(
            () ->
                db.sql(
                    become,
                    "CREATE TABLE own.t (); CREATE TRIGGER t AFTER INSERT ON own.t FOR EACH ROW EXECUTE FUNCTION pgstream.record(1, 'k')"))
        .hasStackTraceContaining("permission denied for function");
    db.sql(
        become,
        """
        CREATE FUNCTION own.upper(text) RETURNS text RETURN 'mine';
        CREATE FUNCTION own.concat(text, text) RETURNS text RETURN 'mine';
        SET search_path = own, pg_catalog, public;
        SET LOCAL pgstream.draft = '[null,0,{},{"new":"made up"';
        INSERT INTO orders (id, region) VALUES (1, 'a'), (2, 'b');
        DO $$ BEGIN ASSERT current_setting('pgstream.draft') = ''; END $$
        """);
    assertThat(take("payload #> '{new,id}', metadata ->> 'topic'")).containsExactly("2|B");
  }

  private TestDatabase open() {
    db = OutboxDatabase.open(TestPostgres.shared().newDatabase());
    return db;
  }

  private void refuses(String message, String column, String value) {
    assertThatThrownBy(() -> db.sql(subscription("k", "INSERT", column, value)))
        .hasStackTraceContaining(message);
  }

  /** Reads the events, and removes them and the subscriptions. */
  private List<String> take(String columns) {
    List<String> rows = db.rows("SELECT " + columns + " FROM pgstream.events ORDER BY seq");
    db.sql("DELETE FROM pgstream.events; DELETE FROM pgstream.subscriptions");
    return rows;
  }
}
