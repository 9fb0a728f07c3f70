package io.pgreflex.host.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Row;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.Sql;
import io.pgreflex.reaction.handler.EventViews;
import io.pgreflex.reaction.handler.SinkDriver;
import io.pgreflex.reaction.script.ScriptRuntime;
import io.pgreflex.reaction.script.ScriptSettings;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Generates for tables with awkward names and every kind of type, and runs the result on real
 * changes.
 */
class CodeGeneratorTest {
  private static final String ODD_TABLE = "\"odd */ \\u000a \"\"t\"\" {x} 100%\"";
  private static final List<String> ODD_COLUMNS =
      List.of(
          "class",
          "classColumn",
          "hashCode",
          "to_string",
          "a b",
          "a_b",
          "aB",
          "ab",
          "AB",
          "q\"q",
          "*/",
          "\\u000a",
          "\\",
          "line\nbreak",
          "größe",
          "数量",
          "😀",
          "1st",
          "_",
          "__proto__",
          "constructor",
          "new",
          "{x}",
          "null",
          "\u2028",
          "address_line_1");

  @TempDir static Path folder;
  private static TestDatabase database;
  private static CodeGenerator generator;
  private static List<Event> changes;

  @BeforeAll
  static void makeChanges() throws IOException {
    String odd =
        ODD_COLUMNS.stream().map(name -> Sql.identifier(name) + " int").collect(joining(","));
    String wide =
        IntStream.range(0, 300)
            .mapToObj(i -> "c" + i + " bigint NOT NULL DEFAULT " + i)
            .collect(joining(","));
    database =
        TestPostgres.shared()
            .newDatabase()
            .sql(
                """
                CREATE TYPE place AS (city text, people bigint);
                CREATE DOMAIN pair AS int[];
                CREATE TABLE orders (id bigint PRIMARY KEY, items int NOT NULL, total numeric, note text,
                  ratios float8[], doc jsonb, placed_at timestamptz, home place, grid int[][]);
                ALTER TABLE orders ALTER note SET STORAGE EXTERNAL;
                CREATE TABLE "Orders" (ok bool NOT NULL, b bytea, u uuid, d date, t time, tz timetz,
                  ts timestamp, i interval, s smallint, r real, pairs pair[]);
                ALTER TABLE "Orders" REPLICA IDENTITY FULL;
                CREATE TABLE nothing ();
                """,
                "CREATE TABLE " + ODD_TABLE + " (id int PRIMARY KEY, " + odd + ")",
                "CREATE TABLE wide (id int PRIMARY KEY, " + wide + ")");
    Path config =
        Files.writeString(
            folder.resolve("pgreflex.yaml"),
            """
            sources:
              - { kind: postgres, id: shop, dsn: "${DSN}", schemas: [public] }
              - { kind: postgres, id: again, dsn: "${DSN}", tables: [orders] }
            reactions:
              - { kind: script, id: audit, sources: [shop], script: not-written-yet.ts }
            """);
    generator = Admin.generator(config, Map.of("DSN", database.dsn()));
    try (Capture capture = Captures.open(database, "orders", "\"Orders\"", ODD_TABLE, "wide")) {
      database.sql(
          """
          INSERT INTO orders VALUES (9007199254740993, 2, 0.10000000000000000001, repeat('x', 3000),
            '{NaN,-Infinity,0.5}', '{"a": 9007199254740993, "b": 0.30000000000000004, "c": [1.00000000000000000001, 7]}',
            '2024-01-02 03:04:05+00', '(Oslo,9007199254740993)', '{{1},{NULL}}');
          UPDATE orders SET items = 3, total = NULL;
          DELETE FROM orders;
          TRUNCATE orders;
          INSERT INTO "Orders" VALUES (true, 'a', gen_random_uuid(), now(), now(), now(), now(), '1 mon', 1, 0.1,
            ARRAY['{1,2}'::pair]);
          DELETE FROM "Orders";
          INSERT INTO wide VALUES (1);
          """,
          "INSERT INTO "
              + ODD_TABLE
              + " VALUES ("
              + String.join(",", upTo(ODD_COLUMNS.size()))
              + ")");
      changes = Captures.drain(capture);
    }
  }

  @AfterAll
  static void drop() {
    database.close();
  }

  @Test
  void theJavaCompilesAndReadsEachColumnIntoItsOwnComponent() throws Exception {
    TestPostgres.assumeAtLeast(15);
    Path file = folder.resolve("src/main/java/app/shop/OrdersRow.java");
    assertThat(generator.write(file, "shop", false)).endsWith("handler: ordersRow");
    Path classes = Files.createDirectory(folder.resolve("classes"));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "-encoding",
                "ascii",
                "-proc:none",
                "-d",
                "" + classes,
                "" + file);
    assertThat(exit).as(errors.toString(UTF_8)).isZero();
    assertThat(Files.readString(file))
        .contains("long id,", "IfSent<String> note", "@Nullable Instant placedAt")
        .doesNotContain("@Column(\"placed_at\")");

    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      Class<?> generated = loader.loadClass("app.shop.OrdersRow");
      ChangeHandler handler = (ChangeHandler) generated.getConstructor().newInstance();
      for (Event event : changes) {
        handler.handle(new EventViews().change(event));
      }
      Class<?> odd =
          Stream.of(generated.getClasses())
              .filter(type -> type.getSimpleName().matches("Odd.*Row"))
              .findAny()
              .orElseThrow();
      Row row = new EventViews().change(changes.get(changes.size() - 1)).row();
      assertThat(row.as(odd.asSubclass(Record.class)).toString().replaceAll("\\w+=", ""))
          .endsWith(upTo(ODD_COLUMNS.size()).toString());
    }
  }

  @Test
  void theTypeScriptRunsAndSeesEveryDigit() throws Exception {
    TestPostgres.assumeAtLeast(15);
    Programs.require("bun");
    generator.write(folder.resolve("generated.ts"), "shop", false);
    Path wrapper =
        Files.writeString(
            folder.resolve("wrapper.ts"),
            """
            import { appendFileSync } from "node:fs";
            import { main as generated, type Transaction } from "./generated.ts";
            const shown = (name: string, value: unknown) =>
              typeof value === "number" && !isFinite(value) ? `<${value}>` : name === "note" ? "long" : value;
            export async function main(transaction: Transaction) {
              await generated(transaction);
              const { transaction_type, row, old_row } = transaction;
              appendFileSync("seen", JSON.stringify([transaction_type, row, old_row], shown) + "\\n");
            }
            """);
    ScriptSettings settings = new ScriptSettings(wrapper, null, ScriptRuntime.BUN, Map.of());
    try (Sink sink = SinkDriver.open(SinkDriver.reaction(settings, name -> name))) {
      sink.write(changes, false);
    }
    String rest =
        """
        "ratios":["<NaN>","<-Infinity>",0.5],\
        "doc":{"a":"9007199254740993","b":0.30000000000000004,"c":["1.00000000000000000001",7]},\
        "placed_at":"2024-01-02T03:04:05+00:00",\
        "home":{"city":"Oslo","people":"9007199254740993"},"grid":[[1],[null]]}""";
    String id = "{\"id\":\"9007199254740993\"";
    assertThat(Files.readAllLines(folder.resolve("seen")))
        .hasSameSizeAs(changes)
        .startsWith(
            "[\"insert\",%s,\"items\":2,\"total\":\"0.10000000000000000001\",\"note\":\"long\",%s,null]"
                .formatted(id, rest),
            "[\"update\",%s,\"items\":3,\"total\":null,%s,%s}]".formatted(id, rest, id),
            "[\"delete\",%s},null]".formatted(id),
            "[\"truncate\",{},null]")
        .last()
        .asString()
        .contains("\"__proto__\":20", "\"😀\":17");
  }

  @Test
  void theTypeScriptsTypesFollowTheTableAndTheOperation() throws Exception {
    TestPostgres.assumeAtLeast(15);
    Path deno = Programs.require("deno");
    generator.write(folder.resolve("typed.ts"), "shop", false);
    Path use =
        Files.writeString(
            folder.resolve("use.ts"),
            """
            import type { Transaction } from "./typed.ts";
            export function use(t: Transaction) {
              if (t.table_name !== "orders") return;
              if (t.transaction_type === "insert") {
                const sure: [string, number] = [t.row.id, t.row.items];
                // @ts-expect-error: it may be NULL
                const total: string = t.row.total;
              } else if (t.transaction_type === "delete") {
                // @ts-expect-error: only the key is sent
                t.row.items;
              }
            }
            """);
    Process check =
        new ProcessBuilder("" + deno, "check", "" + use).redirectErrorStream(true).start();
    String output = new String(check.getInputStream().readAllBytes(), UTF_8);
    assertThat(check.waitFor()).as(output).isZero();
  }

  @Test
  void aFileIsReplacedOnlyWhenAsked() throws IOException {
    Path file = Files.writeString(folder.resolve("mine.ts"), "mine");
    assertThatThrownBy(() -> generator.write(file, "again", false)).hasMessageContaining("--force");
    assertThat(file).hasContent("mine");
    generator.write(file, "again", true);
    assertThat(file).content().contains("total?: string | null;").doesNotContain("WideRow");
  }

  @Test
  void whatCouldNotCompileIsRefused() {
    TestPostgres.assumeAtLeast(15);
    assertRefused("a.py", "shop", ".ts or .java");
    assertRefused("Change.java", "shop", "cannot be called Change");
    assertRefused("src/main/java/my-app/Audit.java", "shop", "not a Java package");
    assertRefused("a.ts", "typo", "[shop, again]");
    assertRefused("a.ts", null, "More than one source tracks public.orders");
  }

  private static void assertRefused(String file, String source, String reason) {
    assertThatThrownBy(() -> generator.write(folder.resolve(file), source, false))
        .isInstanceOf(Fault.class)
        .hasMessageContaining(reason);
  }

  private static List<String> upTo(int last) {
    return IntStream.rangeClosed(0, last).mapToObj(String::valueOf).toList();
  }
}
