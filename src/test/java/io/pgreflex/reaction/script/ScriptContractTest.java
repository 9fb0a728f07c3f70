package io.pgreflex.reaction.script;

import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class ScriptContractTest extends ReactionContract {
  @TempDir private Path folder;

  @BeforeEach
  void writeScript() throws IOException {
    Programs.require("node");
    Files.writeString(folder.resolve("seen"), "");
    Files.writeString(
        folder.resolve("note.mjs"),
        """
        import { appendFileSync } from "node:fs";
        export function main({ row }) {
          appendFileSync(new URL("seen", import.meta.url), row.id + "\\n");
        }
        """);
  }

  @Override
  protected String keys() {
    return "kind: script, runtime: node, script: '" + folder.resolve("note.mjs") + "'";
  }

  @Override
  protected List<Integer> seen() {
    return Unchecked.get(() -> Files.readAllLines(folder.resolve("seen"))).stream()
        .map(Integer::valueOf)
        .toList();
  }
}
