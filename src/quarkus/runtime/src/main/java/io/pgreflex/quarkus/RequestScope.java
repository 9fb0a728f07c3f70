package io.pgreflex.quarkus;

import io.pgreflex.reaction.handler.ApplicationDatabase.Call;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;

/** Gives a call a request context of its own, unless it has one. */
final class RequestScope {
  private RequestScope() {}

  static void around(Call call) throws Exception {
    ManagedContext context = Arc.container().requestContext();
    if (context.isActive()) {
      call.run();
      return;
    }
    context.activate();
    try {
      call.run();
    } finally {
      context.terminate();
    }
  }
}
