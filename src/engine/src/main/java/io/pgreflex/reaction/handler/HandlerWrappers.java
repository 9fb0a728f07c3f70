package io.pgreflex.reaction.handler;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Message;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.reaction.handler.ApplicationDatabase.Call;

/** Puts code around each call of a handler, and keeps the form in which it is called. */
final class HandlerWrappers {
  interface Around {
    void run(Call call) throws Exception;
  }

  private HandlerWrappers() {}

  static Handler around(Handler handler, Around around) {
    if (handler instanceof MessageHandler each) {
      return new MessageHandler() {
        @Override
        public void handle(Message message) throws Exception {
          around.run(() -> each.handle(message));
        }

        @Override
        public void gap(String channel) throws Exception {
          around.run(() -> each.gap(channel));
        }
      };
    } else if (handler instanceof ChangeHandler each) {
      return (ChangeHandler) change -> around.run(() -> each.handle(change));
    } else if (handler instanceof ListSink.ListHandler each) {
      return (ListSink.ListHandler) changes -> around.run(() -> each.handle(changes));
    }
    return transaction -> around.run(() -> handler.handle(transaction));
  }
}
