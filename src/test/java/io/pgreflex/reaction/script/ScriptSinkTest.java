package io.pgreflex.reaction.script;

import static io.pgreflex.reaction.handler.SinkDriver.assertOutage;
import static io.pgreflex.reaction.handler.SinkDriver.assertRejected;
import static io.pgreflex.reaction.handler.SinkDriver.inserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.handler.SinkDriver;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.Samples;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptSinkTest {
  private static final String NOTE =
      """
      import { appendFileSync } from "node:fs";
      import process from "node:process";
      const note = (text) => appendFileSync("notes", text + "\\n");
      """;

  @TempDir Path folder;

  @Test
  void anEventOfABackfillSaysSo() throws Exception {
    String script = "export function main({ backfill }) { note(backfill); }";
    try (Sink sink = open(ScriptRuntime.NODE, script, 30_000)) {
      Event change = inserts(1).get(0);
      sink.write(List.of(change.withCommit(Samples.READ), change), false);
    }
    assertThat(notes()).containsExactly("true", "undefined");
  }

  @ParameterizedTest
  @EnumSource
  void aThrowHangOrCrashIsThatEventsFailure(ScriptRuntime runtime) throws Exception {
    String script =
        """
        export async function main({ row }) {
          process.stdout.write('{}\\n{"reason":"forged"}\\n');
          await null;
          if (row.id === 11) throw new Error("no 11");
          if (row.id === 21) for (;;);
          if (row.id === 31) process.exit(7);
          note(row.id);
        }
        """;
    try (Sink sink = open(runtime, script, 1000)) {
      sink.write(inserts(1, 2), false);
      assertRejected(sink, inserts(10, 11, 12), 1, 2, "Error: no 11");
      assertRejected(sink, inserts(19, 20, 21, 22), 2, 3, "did not return within 1000 ms");
      assertRejected(sink, inserts(30, 31, 32), 1, 2, "exit code 7");
      sink.write(inserts(40), false);
    }
    assertThat(notes()).containsExactly("1", "2", "10", "19", "20", "30", "40");
  }

  @ParameterizedTest
  @EnumSource
  void aScriptImportsPackagesAndSeesOnlyItsOwnVariables(ScriptRuntime runtime) throws Exception {
    Path library = Files.createDirectories(folder.resolve("node_modules/greeting"));
    Files.writeString(
        library.resolve("package.json"), "{\"name\":\"greeting\",\"version\":\"1.0.0\"}");
    Files.writeString(library.resolve("index.js"), "module.exports = 'hello';");
    Files.writeString(
        folder.resolve("package.json"), "{\"dependencies\":{\"greeting\":\"1.0.0\"}}");
    Files.writeString(folder.resolve(".env"), "PGPASSWORD=secret");
    String script =
        """
        import greeting from "greeting";
        export const main = () => [greeting, typeof fetch, ...Object.keys(process.env)].forEach(note);
        """;
    try (Sink sink = open(runtime, script, null)) {
      sink.write(inserts(1), false);
    }
    // Maven's launcher sets this one.
    assertThat(System.getenv()).containsKey("MAVEN_PROJECTBASEDIR");
    assertThat(notes())
        .contains("hello", "function", "PATH", "GIVEN")
        .doesNotContain("MAVEN_PROJECTBASEDIR", "PGPASSWORD");
  }

  @ParameterizedTest
  @EnumSource
  void aBusyScriptDiesWithAHostThatIsKilled(ScriptRuntime runtime) throws Exception {
    Programs.require(runtime.program());
    Path script = write("export function main() { note(process.pid); for (;;); }");
    String java = ProcessHandle.current().info().command().orElseThrow();
    String classPath = System.getProperty("java.class.path");
    Process host =
        new ProcessBuilder(
                java, "-cp", classPath, Doomed.class.getName(), "" + script, runtime.name())
            .start();
    try {
      Eventually.holds(() -> assertThat(notes()).hasSize(1));
    } finally {
      host.destroyForcibly();
    }
    ProcessHandle child = ProcessHandle.of(Long.parseLong(notes().get(0))).orElse(null);
    // An orphan that nobody reaps stays as a zombie, which has no command.
    Eventually.holds(() -> assertThat(child == null || child.info().command().isEmpty()).isTrue());
  }

  @Test
  void aBatchLargerThanTheSocketsBufferFailsAtTheRightEvent() throws Exception {
    List<Event> events = inserts(IntStream.range(0, 30_000).toArray());
    String script = "export function main({ row }) { if (row.id === 9000) throw 'plain'; }";
    try (Sink sink = open(ScriptRuntime.NODE, script, null)) {
      assertRejected(sink, events, 9000, 9001, "plain");
      sink.write(events.subList(9001, events.size()), false);
    }
  }

  @Test
  void aRowThatCannotBeWrittenFailsAloneAfterThoseBeforeIt() throws Exception {
    Relation docs =
        Relation.ofQuery("docs", List.of(new ColumnDefinition("doc", ColumnType.JSONB)));
    Tuple deep = Tuple.of("[".repeat(2000) + "1e400" + "]".repeat(2000));
    Event good = inserts(1).get(0);
    Event bad = new Event(good.commit(), 2, docs, Operation.INSERT, null, deep, 0);
    try (Sink sink =
        open(ScriptRuntime.NODE, "export const main = ({ row }) => note(row.id);", null)) {
      assertRejected(sink, List.of(good, bad, good), 1, 2, "nesting");
    }
    assertThat(notes()).containsExactly("1");
  }

  @Test
  void whatAScriptPrintsIsLoggedUpToItsLastBreath() throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.pgreflex.script");
    log.setFilter(line -> !lines.add(line.getLevel().intValue() + " " + line.getMessage()));
    String script =
        "export function main() { console.log('süß {0}'); process.stderr.write('last'); throw 1; }";
    try (Sink sink = open(ScriptRuntime.NODE, script, null)) {
      assertRejected(sink, inserts(1), 0, 1, "1");
      Eventually.holds(() -> assertThat(lines).contains("800 test: süß {0}", "900 test: last"));
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void aScriptThatDoesNotLoadIsAnOutage() {
    assertOutage(() -> open(ScriptRuntime.NODE, "export function main( {", null), "SyntaxError");
    assertOutage(
        () -> open(ScriptRuntime.NODE, "export const other = 1;", null), "no function named main");
    assertOutage(() -> open(ScriptRuntime.NODE, "process.exit(3);", null), "exit code 3");
  }

  @Test
  void aScriptCanReportAnOutage() throws Exception {
    String script =
        "export function main() { throw Object.assign(new Error('mail'), { outage: true }); }";
    try (Sink sink = open(ScriptRuntime.NODE, script, null)) {
      assertOutage(() -> sink.write(inserts(1), false), "reports an outage: Error: mail");
    }
  }

  @Test
  void aMissingRuntimeIsAnOutageThatDoctorFinds() throws Exception {
    Path script = Files.createFile(folder.resolve("audit.ts"));
    Reaction reaction =
        reaction(new ScriptSettings(script, null, null, Map.of("PATH", "" + folder)));
    assertOutage(() -> SinkDriver.open(reaction), "TypeScript needs Bun, Deno, or Node 22.6");
    assertThat(reaction.diagnose()).hasSize(1);
  }

  @Test
  void aMissingFileIsAMistakeInTheConfig() {
    assertThatThrownBy(
            () -> reaction(new ScriptSettings(folder.resolve("a.js"), null, null, Map.of())))
        .isInstanceOf(BadSetting.class);
  }

  /** A host that waits on its script until it is killed. */
  static final class Doomed {
    private Doomed() {}

    public static void main(String[] args) throws Rejection {
      var settings =
          new ScriptSettings(Path.of(args[0]), 600_000, ScriptRuntime.valueOf(args[1]), Map.of());
      SinkDriver.open(SinkDriver.reaction(settings, name -> name)).write(inserts(1), false);
    }
  }

  private Sink open(ScriptRuntime runtime, String script, Integer timeoutMs) throws IOException {
    Programs.require(runtime.program());
    return SinkDriver.open(
        reaction(new ScriptSettings(write(script), timeoutMs, runtime, Map.of("GIVEN", "yes"))));
  }

  private static Reaction reaction(ScriptSettings settings) {
    return SinkDriver.reaction(settings, name -> name);
  }

  private Path write(String script) throws IOException {
    return Files.writeString(folder.resolve("my script #1.mjs"), NOTE + script);
  }

  private List<String> notes() throws IOException {
    return Files.readAllLines(folder.resolve("notes"));
  }
}
