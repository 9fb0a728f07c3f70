package io.pgreflex.query;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded statements over few keys and few values, so that rows meet each other often. */
final class RandomWrites {
  // The foreign keys are there to be followed. The writer turns their checks off.
  static final String SCHEMA =
      """
      CREATE TABLE customers (
        id int PRIMARY KEY, name text, city varchar(20), referrer_id int REFERENCES customers, bio text);
      CREATE TABLE orders (
        id bigint PRIMARY KEY, customer_id int REFERENCES customers, total numeric(10,2), status text,
        placed timestamptz, tags text[], data jsonb, note text);
      CREATE TABLE items (
        order_id bigint REFERENCES orders, line int, product text, qty int, price numeric,
        weight float8, remark text, PRIMARY KEY (order_id, line));
      CREATE TABLE visits (customer_id int, page text, agent text);
      ALTER TABLE customers ALTER bio SET STORAGE EXTERNAL;
      ALTER TABLE orders ALTER note SET STORAGE EXTERNAL;
      ALTER TABLE items ALTER remark SET STORAGE EXTERNAL, REPLICA IDENTITY FULL;
      ALTER TABLE visits ALTER agent SET STORAGE EXTERNAL, REPLICA IDENTITY FULL
      """;

  private final Random random;
  private final List<Table> tables;

  /** The first {@code keys} columns are the key. */
  private record Table(
      String name, int keys, List<String> columns, List<Supplier<String>> values) {}

  RandomWrites(long seed) {
    random = new Random(seed);
    Supplier<String> customer = upTo(7);
    Supplier<String> order = upTo(20);
    Supplier<String> large =
        oneOf("'a'", "repeat('a', 3000)", "repeat('b', 2500)", "repeat('é', 200)");
    Supplier<String> cents = () -> random.nextInt(10_000) + " / 100.0";
    Supplier<String> placed =
        () -> "'2030-01-01'::timestamptz + interval '37 hours' * " + random.nextInt(40);
    Supplier<String> data =
        () ->
            "'{\"ship\": {\"zone\": %s}, \"lines\": [%s]}'"
                .formatted(
                    oneOf("0", "1", "2", "null").get(),
                    IntStream.range(0, random.nextInt(3))
                        .mapToObj(
                            i ->
                                "{\"sku\": \"s%s\", \"n\": %s}"
                                    .formatted(upTo(3).get(), upTo(2).get()))
                        .collect(joining(",")));
    tables =
        List.of(
            new Table(
                "customers",
                1,
                List.of("id", "name", "city", "referrer_id", "bio"),
                List.of(
                    customer,
                    oneOf("'Ada'", "'Bo'", "''", "'Émile'", "'😀'", "'ｚ'"),
                    oneOf("'Oslo'", "'Lima'", "'Pune'"),
                    customer,
                    large)),
            new Table(
                "orders",
                1,
                List.of("id", "customer_id", "total", "status", "placed", "tags", "data", "note"),
                List.of(
                    order,
                    customer,
                    cents,
                    oneOf("'new'", "'paid'", "'void'"),
                    placed,
                    oneOf("'{}'", "'{gift}'", "'{rush,gift,rush}'", "'{NULL,\"g, h\"}'"),
                    data,
                    large)),
            new Table(
                "items",
                2,
                List.of("order_id", "line", "product", "qty", "price", "weight", "remark"),
                List.of(
                    order,
                    upTo(2),
                    oneOf("'pen'", "'ink'"),
                    upTo(4),
                    oneOf("1", "1.0", "2.505", "-0.000001", "123456789012345678901234567890.5"),
                    oneOf("0.1", "0.2", "0.3", "1e9"),
                    large)),
            new Table(
                "visits",
                0,
                List.of("customer_id", "page", "agent"),
                List.of(upTo(2), oneOf("'home'", "'cart'"), large)));
  }

  /** Mostly a few statements, on any of the tables. */
  String transaction() {
    int statements = 1 + random.nextInt(random.nextInt(5) == 0 ? 30 : 5);
    return Stream.generate(this::statement).limit(statements).collect(joining(";\n"));
  }

  private String statement() {
    Table table = tables.get(random.nextInt(3) == 0 ? 1 : random.nextInt(tables.size()));
    int kind = random.nextInt(100);
    if (kind == 0) {
      return "TRUNCATE " + table.name + " CASCADE";
    } else if (kind < 50) {
      String row =
          IntStream.range(0, table.columns.size())
              .mapToObj(i -> value(table, i))
              .collect(joining(", "));
      return "INSERT INTO %s VALUES (%s) ON CONFLICT DO NOTHING".formatted(table.name, row);
    } else if (kind < 60) {
      return "DELETE FROM %s WHERE %s".formatted(table.name, anyRow(table));
    }
    int column = kind < 68 ? 0 : random.nextInt(table.columns.size());
    String name = table.columns.get(column);
    String value = value(table, column);
    String rows = anyRow(table);
    if (column < table.keys) {
      rows += " AND NOT EXISTS (SELECT FROM %s WHERE %s = %s)".formatted(table.name, name, value);
    } else if (kind > 95) {
      rows = table.columns.get(0) + " % 2 = " + random.nextInt(2);
    }
    return "UPDATE %s SET %s = %s WHERE %s".formatted(table.name, name, value, rows);
  }

  private String anyRow(Table table) {
    return "ctid = (SELECT ctid FROM %s t ORDER BY md5(t::text || %d) LIMIT 1)"
        .formatted(table.name, random.nextInt(1000));
  }

  private String value(Table table, int column) {
    return column >= table.keys && random.nextInt(7) == 0 ? "NULL" : table.values.get(column).get();
  }

  private Supplier<String> upTo(int max) {
    return () -> Integer.toString(1 + random.nextInt(max));
  }

  private Supplier<String> oneOf(String... choices) {
    return () -> choices[random.nextInt(choices.length)];
  }
}
