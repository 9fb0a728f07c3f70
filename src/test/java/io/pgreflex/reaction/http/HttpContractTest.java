package io.pgreflex.reaction.http;

import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestWebhook;
import org.junit.jupiter.api.AfterEach;

class HttpContractTest extends ReactionContract {
  private final TestWebhook hook = new TestWebhook();

  @Override
  protected String keys() {
    hook.passTo(
        request -> receive(SentBodies.id(request.body()), request.header("idempotency-key")));
    return "kind: http, baseUrl: '" + hook.url() + "'";
  }

  @AfterEach
  void closeHook() {
    hook.close();
  }
}
