package io.pgreflex.reaction.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Scripts behind the whole host, on a real server. */
class ScriptDeliveryTest {
  private static final String CONFIG =
      """
      sources: [{ kind: postgres, id: shop, dsn: "${DSN}", tables: [items] }]
      reactions:
        - { kind: script, id: audit, sources: [shop], script: audit.ts, retryAttempts: 1, errorHandler: page }
        - { kind: script, id: page, script: page.ts, runtime: deno, env: { TO: ops } }
      """;
  private static final String AUDIT =
      """
      import { appendFileSync } from "node:fs";
      export function main({ row }: { row: { id: number } }) {
        if (row.id === 2) process.exit(9);
        appendFileSync("seen", row.id + "\\n");
      }
      """;
  private static final String PAGE =
      """
      import { appendFileSync } from "node:fs";
      export function main({ row }: any) {
        appendFileSync("paged", [process.env.TO, row.reaction, row.row.id, row.error].join("|"));
      }
      """;

  @Test
  @SuppressWarnings("try")
  void eventsWaitForAScriptThatDoesNotLoadAndOnlyTheOneThatCrashesItIsParked() throws IOException {
    Programs.require("bun");
    Programs.require("deno");
    Path folder = HostProcess.folderWith(CONFIG);
    Files.writeString(folder.resolve("page.ts"), PAGE);
    Files.writeString(
        folder.resolve("audit.ts"), "require('node:fs').appendFileSync('tried', '.'); throw 1;");
    try (TestDatabase database =
            TestPostgres.shared().newDatabase().sql("CREATE TABLE items (id int PRIMARY KEY)");
        Host host =
            Host.start(
                HostConfig.load(
                    folder.resolve("pgreflex.yaml"),
                    Map.of("DSN", database.dsn()),
                    name -> name))) {
      // The reaction is opened only once the source is capturing.
      Eventually.holds(() -> assertThat(folder.resolve("tried")).exists());
      database.sql("INSERT INTO items VALUES (1), (2), (3)");
      Eventually.holds(() -> assertThat(folder.resolve("tried")).content().startsWith("..."));
      Files.writeString(folder.resolve("audit.ts"), AUDIT);

      Eventually.holds(() -> assertThat(folder.resolve("seen")).hasContent("1\n3\n"));
      Eventually.holds(
          () ->
              assertThat(folder.resolve("paged"))
                  .hasContent("ops|audit|2|The script's process ended with exit code 9."));
      database.awaitRows("SELECT count(*) FROM pgreflex.dead_letters", "1");
    }
  }
}
