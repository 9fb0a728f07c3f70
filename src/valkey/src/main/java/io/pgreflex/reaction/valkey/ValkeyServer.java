package io.pgreflex.reaction.valkey;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.Timeouts;
import io.pgreflex.postgres.login.EventLoops;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Connects to Valkey. No failure is blamed on an event, since Valkey refuses no value. */
final class ValkeyServer {
  /** Started on first use. */
  private static final class Loop {
    static final Vertx VERTX = EventLoops.of(1);
  }

  private final ValkeyUrl url;
  private final @Nullable Path rootCertificate;
  private final Duration timeout;

  ValkeyServer(String url, @Nullable Path rootCertificate, Duration timeout) {
    this.url = new ValkeyUrl(url);
    if (rootCertificate != null && !this.url.isSecure()) {
      throw new BadSetting(
          "sslRootCert has no use unless url starts with rediss://.", "sslRootCert");
    }
    this.rootCertificate = rootCertificate;
    this.timeout = timeout;
  }

  private Connection connect() {
    RedisOptions options = new RedisOptions();
    try {
      options.setConnectionString(url.forClient());
    } catch (UnknownHostException e) {
      throw explain(e);
    }
    NetClientOptions net = options.getNetClientOptions();
    net.setHostnameVerificationAlgorithm("HTTPS");
    if (rootCertificate != null) {
      if (!Files.isReadable(rootCertificate)) {
        throw Fault.setup("Cannot read " + rootCertificate + ".", "Correct sslRootCert.");
      }
      net.setTrustOptions(new PemTrustOptions().addCertPath(rootCertificate.toString()));
    }
    Redis client = Redis.createClient(Loop.VERTX, options);
    try {
      Connection valkey = new Connection(client, await(client.connect()));
      valkey.ask(Request.cmd(Command.PING));
      return valkey;
    } catch (Fault e) {
      client.close();
      throw e;
    }
  }

  /** Connects, and closes the connection again if the sink cannot be created. */
  Sink open(Function<Connection, Sink> sink) {
    Connection valkey = connect();
    try {
      return sink.apply(valkey);
    } catch (Fault e) {
      valkey.close();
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
      return Timeouts.await(answer.toCompletionStage().toCompletableFuture(), timeout);
    } catch (ExecutionException e) {
      throw explain(e);
    } catch (TimeoutException e) {
      throw Fault.outage(
          "Valkey at %s has not answered for %d ms.".formatted(url, timeout.toMillis()));
    }
  }

  private Fault explain(Exception failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    String reason = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    // For a batch the client gives a line for each command that failed, with its place in front.
    reason = reason.lines().findFirst().orElse("").replaceFirst("^ERR \\[\\d+] ", "").strip();
    String problem = "Valkey at %s: %s.".formatted(url, reason.replaceFirst("\\.$", ""));
    if (ExceptionUtils.indexOfType(failure, SSLException.class) >= 0) {
      return Fault.setup(
          problem,
          "Use a host name that its certificate has, and name a private certificate authority in sslRootCert.");
    }
    return cause instanceof IOException
        ? new Fault(FailureCode.UNREACHABLE, problem)
        : refusal(StringUtils.substringBefore(reason, ' '), problem);
  }

  /** An error's first word is its code. The rest differs between servers and versions. */
  private static Fault refusal(String code, String problem) {
    return switch (code) {
      case "NOAUTH", "WRONGPASS" ->
          new Fault(
              FailureCode.LOGIN_REFUSED,
              problem,
              "Put the password in url, as redis://:password@host.");
      case "NOPERM" ->
          new Fault(
              FailureCode.NO_PRIVILEGE, problem, "Allow it for the user in url, with ACL SETUSER.");
      case "WRONGTYPE" -> Fault.setup(problem, "Choose a name that nothing else uses.");
      case "MOVED", "ASK", "CROSSSLOT" ->
          Fault.setup(problem, "Use a server that is not in cluster mode.");
      default -> Fault.outage(problem);
    };
  }

  /** A connection for one thread, which sends commands in bulk. */
  final class Connection implements AutoCloseable {
    private static final int BULK = 1000;

    private final Redis client;
    private final RedisConnection connection;
    private final List<Request> queued = new ArrayList<>();

    private Connection(Redis client, RedisConnection connection) {
      this.client = client;
      // A failure is also reported by the next command.
      this.connection = connection.exceptionHandler(failure -> {});
    }

    /** Queues a command. It is sure to have run only once {@link #flush} returns. */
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
