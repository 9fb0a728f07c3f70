package io.pgreflex.source.outbox;

import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.value.ExactJson;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A database with a table of orders and the schema pgstream. */
final class OutboxDatabase {
  private static final AtomicInteger ROLES = new AtomicInteger();

  private OutboxDatabase() {}

  static void install(TestDatabase database) {
    try (Session session = Session.open(database.settings(), "test")) {
      OutboxSchema.install(session);
    }
  }

  static TestDatabase open(TestDatabase database) {
    install(database);
    return database.sql(
        """
        CREATE TABLE orders (
          id int PRIMARY KEY, total numeric, region text, priority text, first_name text,
          last_name text, created_at timestamptz DEFAULT '2024-12-12 12:00Z')
        """);
  }

  /** The statement that subscribes stream 1 to orders, with further columns and values in turn. */
  static String subscription(String key, String operation, String... more) {
    StringBuilder names = new StringBuilder("key, stream_id, operation, schema_name, table_name");
    StringBuilder values =
        new StringBuilder("'%s', 1, '%s', 'public', 'orders'".formatted(key, operation));
    for (int i = 0; i < more.length; i += 2) {
      names.append(", ").append(more[i]);
      values.append(", ").append(Sql.literal(more[i + 1]));
    }
    return "INSERT INTO pgstream.subscriptions (%s) VALUES (%s)".formatted(names, values);
  }

  /** From paths and expressions in turn. */
  static String extensions(String... parts) {
    return ExactJson.write(
        IntStream.range(0, parts.length / 2)
            .mapToObj(i -> Map.of("json_path", parts[2 * i], "expression", parts[2 * i + 1]))
            .toList());
  }

  static String newRole(TestDatabase database) {
    String role = "outbox" + ROLES.incrementAndGet();
    database.sql("CREATE ROLE " + role + " LOGIN PASSWORD 'secret'");
    return role;
  }
}
