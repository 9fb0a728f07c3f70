package io.pgreflex.reaction.valkey;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Loops;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Where Valkey is. Whatever goes wrong with it is an outage, since it refuses no value. */
final class Server {
  /** Starts with the first connection. */
  private static final class Loop {
    static final Vertx VERTX = Loops.of(1);
  }

  private final String url;
  private final String host;
  private final Duration timeout;

  Server(String url, Duration timeout) {
    this.url = url;
    this.host = host(url);
    this.timeout = timeout;
  }

  Link connect() {
    RedisOptions options = new RedisOptions().setConnectionString(url);
    options.getNetClientOptions().setHostnameVerificationAlgorithm("HTTPS");
    Redis client = Redis.createClient(Loop.VERTX, options);
    try {
      Link link = new Link(client, await(client.connect()));
      link.ask(Request.cmd(Command.PING));
      return link;
    } catch (Fault e) {
      client.close();
      throw e;
    }
  }

  List<Fault> diagnose() {
    try {
      connect().close();
      return List.of();
    } catch (Fault e) {
      return List.of(e);
    }
  }

  private <T> T await(Future<T> answer) {
    try {
      return answer
          .toCompletionStage()
          .toCompletableFuture()
          .get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw Fault.outage(
          "Valkey at %s: %s.".formatted(host, requireNonNull(e.getCause()).getMessage()));
    } catch (TimeoutException e) {
      throw Fault.outage(
          "Valkey at %s has not answered for %d ms.".formatted(host, timeout.toMillis()));
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private static String host(String url) {
    try {
      URI uri = new URI(url).parseServerAuthority();
      if (url.matches("rediss?://[^/?#]+(/\\d*)?")) {
        return uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
      }
    } catch (URISyntaxException e) {
      // Its message would show the password.
    }
    throw new BadSetting(
        "url must be redis://[user:password@]host[:port][/database], or rediss:// for TLS."
            + " Percent-encode a password's special characters.",
        "url");
  }

  /** A connection for one thread, which sends commands in bulk. */
  final class Link implements AutoCloseable {
    private static final int BULK = 1000;

    private final Redis client;
    private final RedisConnection connection;
    private final List<Request> queued = new ArrayList<>();

    private Link(Redis client, RedisConnection connection) {
      this.client = client;
      // A failure also shows in the next answer.
      this.connection = connection.exceptionHandler(failure -> {});
    }

    /** The command has been run only once {@link #flush} returns. */
    void add(Request command) {
      queued.add(command);
      if (queued.size() == BULK) {
        flush();
      }
    }

    void flush() {
      if (!queued.isEmpty()) {
        await(connection.batch(List.copyOf(queued)));
        queued.clear();
      }
    }

    Response ask(Request command) {
      flush();
      return await(connection.send(command));
    }

    @Override
    public void close() {
      client.close();
    }
  }
}
