package io.pgreflex.reaction.http;

import io.pgreflex.testkit.Bodies;
import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.Webhook;
import org.junit.jupiter.api.AfterEach;

class HttpContractTest extends ReactionContract {
  private final Webhook hook = new Webhook();

  @Override
  protected String keys() {
    hook.passTo(request -> receive(Bodies.id(request.body()), request.header("idempotency-key")));
    return "kind: http, baseUrl: '" + hook.url() + "'";
  }

  @AfterEach
  void closeHook() {
    hook.close();
  }
}
