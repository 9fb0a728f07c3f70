package io.pgreflex.reaction.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.postgres.login.EventLoops;
import io.pgreflex.testkit.Unchecked;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** A receiver that answers in bytes of a test's choice, which no HTTP server would let it do. */
final class RawReceiver implements AutoCloseable {
  private final Vertx vertx = EventLoops.of(1);
  private final AtomicInteger requests = new AtomicInteger();
  private final NetServer server =
      Unchecked.get(
          () ->
              vertx
                  .createNetServer()
                  .connectHandler(this::serve)
                  .listen(0, "127.0.0.1")
                  .toCompletionStage()
                  .toCompletableFuture()
                  .get());
  private volatile BiConsumer<String, NetSocket> answer;

  static String withBody(String status, String body) {
    return "HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(status, body.getBytes(UTF_8).length, body);
  }

  String url() {
    return "http://127.0.0.1:" + server.actualPort();
  }

  /** The handler gets the request's head and body. */
  void answer(BiConsumer<String, NetSocket> next) {
    requests.set(0);
    answer = next;
  }

  void answer(String text) {
    answer((request, socket) -> socket.write(text));
  }

  int requests() {
    return requests.get();
  }

  @Override
  public void close() {
    var unused = vertx.close();
  }

  private void serve(NetSocket socket) {
    StringBuilder request = new StringBuilder();
    RecordParser parser = RecordParser.newDelimited("\r\n\r\n", socket);
    parser.exceptionHandler(reset -> {});
    parser.handler(
        part -> {
          boolean head = request.isEmpty();
          request.append(part).append('\n');
          if (head) {
            String length = part.toString().replaceAll("(?is).*content-length: (\\d+).*", "$1");
            parser.fixedSizeMode(Integer.parseInt(length));
          } else {
            parser.delimitedMode("\r\n\r\n");
            requests.incrementAndGet();
            answer.accept(request.toString(), socket);
            request.setLength(0);
          }
        });
  }
}
