package io.pgreflex.reaction.script;

import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.TestWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class ScriptContractTest extends ReactionContract {
  private final TestWebhook service = new TestWebhook();
  @TempDir private Path folder;

  @BeforeEach
  void writeScript() throws IOException {
    Programs.require("node");
    service.passTo(
        request -> receive(Integer.parseInt(request.uri().substring(1)), request.body()));
    Files.writeString(
        folder.resolve("note.mjs"),
        """
        export async function main({ event_id, row }) {
          const answer = await fetch("%s/" + row.id, { method: "POST", body: event_id });
          if (!answer.ok) throw Object.assign(new Error("the service is down"), { outage: true });
        }
        """
            .formatted(service.url()));
  }

  @AfterEach
  void closeService() {
    service.close();
  }

  @Override
  protected String keys() {
    return "kind: script, runtime: node, script: '" + folder.resolve("note.mjs") + "'";
  }
}
