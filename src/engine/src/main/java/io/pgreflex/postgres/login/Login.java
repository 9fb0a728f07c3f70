package io.pgreflex.postgres.login;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.ongres.scram.common.exception.ScramException;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import io.pgreflex.postgres.dsn.PasswordFile;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import io.vertx.pgclient.PgException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Logs in at one address, with or without TLS as {@code sslmode} says, within the time-out. */
public final class Login {
  private static final int DEFAULT_TIMEOUT_SECONDS = 15;

  /** No line of pg_hba.conf allows the connection. A wrong password has another code. */
  private static final String NOT_ALLOWED = "28000";

  /** PgBouncer's code for every refusal. */
  private static final String PROTOCOL_VIOLATION = "08P01";

  private final Endpoint endpoint;
  private final SocketAddress address;
  private final Map<String, String> startup;
  private final Duration timeout;
  private final long started = System.nanoTime();
  private boolean triedTls;

  private Login(Endpoint endpoint, SocketAddress address, Map<String, String> startup) {
    this.endpoint = endpoint;
    this.address = address;
    this.startup = startup;
    int seconds = endpoint.number(LibpqKeyword.CONNECT_TIMEOUT, DEFAULT_TIMEOUT_SECONDS);
    this.timeout = Duration.ofSeconds(seconds > 0 ? seconds : Integer.MAX_VALUE);
  }

  public static ProtocolConnection to(
      Endpoint endpoint, SocketAddress address, Map<String, String> startup) {
    return new Login(endpoint, address, startup).run();
  }

  private ProtocolConnection run() {
    // As in libpq, sslmode does not apply to a Unix socket.
    String mode = endpoint.current().isSocket() ? "disable" : endpoint.text(LibpqKeyword.SSLMODE);
    try {
      return attempt(!mode.matches("disable|allow"));
    } catch (Fault first) {
      boolean notAllowed = first.sqlState().equals(NOT_ALLOWED);
      if (mode.equals("allow") && (notAllowed || first.sqlState().equals(PROTOCOL_VIOLATION))) {
        return attemptAfter(first, true);
      }
      boolean tlsRefused = triedTls && (notAllowed || first.code() == FailureCode.TLS_FAILED);
      if (mode.equals("prefer") && tlsRefused) {
        return attemptAfter(first, false);
      }
      throw first;
    }
  }

  private ProtocolConnection attemptAfter(Fault first, boolean tls) {
    try {
      return attempt(tls);
    } catch (Fault second) {
      // A server that requires TLS always refuses plain text, so the first failure is the cause.
      boolean refused = second.sqlState().matches(NOT_ALLOWED + "|" + PROTOCOL_VIOLATION);
      throw !tls && refused ? first : second;
    }
  }

  private ProtocolConnection attempt(boolean tls) {
    String password =
        endpoint.get(LibpqKeyword.PASSWORD).or(() -> PasswordFile.find(endpoint)).orElse("");
    Channel channel = SocketChannels.create(endpoint);
    try {
      await(VertxLogin.eventLoop().register(channel));
      await(channel.connect(address));
      SocketChannels.requirePeer(endpoint, channel);
      if (tls) {
        encrypt(channel);
      }

      return await(VertxLogin.logIn(channel, endpoint, password, startup));
    } catch (RuntimeException e) {
      channel.eventLoop().execute(() -> channel.close().isDone());
      throw e;
    }
  }

  private void encrypt(Channel channel) {
    if (endpoint.is(LibpqKeyword.SSLNEGOTIATION, "direct") || await(TlsRequest.send(channel))) {
      triedTls = true;
      await(Tls.start(endpoint, channel));
    } else if (!endpoint.text(LibpqKeyword.SSLMODE).matches("allow|prefer")) {
      throw new Fault(
          FailureCode.TLS_FAILED,
          "the server does not offer TLS.",
          "Set ssl = on in the server, or sslMode: disable here.");
    }
  }

  private <T> T await(Future<T> step) {
    try {
      return step.get(timeout.toNanos() - (System.nanoTime() - started), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw explain(requireNonNull(e.getCause()));
    } catch (TimeoutException e) {
      throw new Fault(
          FailureCode.UNREACHABLE, "it has not answered for " + timeout.toSeconds() + " s.");
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private Fault explain(Throwable failure) {
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof Fault fault) {
        return fault;
      } else if (cause instanceof SSLException handshake) {
        return Tls.explain(handshake);
      } else if (cause instanceof ScramException) {
        return AuthenticationCheck.unproved();
      } else if (cause instanceof PgException refusal) {
        Fault fault = PostgresFailures.of(refusal.getSqlState(), refusal.getErrorMessage());
        // No event is to blame here, and some poolers say XX000 of all their troubles.
        return fault.kind() == Fault.Kind.DATA ? Fault.outage(fault.problem()) : fault;
      }
    }
    // Netty adds the address to the cause's own words.
    String reason = ExceptionUtils.getRootCause(failure).getMessage();
    return new Fault(
        FailureCode.UNREACHABLE,
        requireNonNullElse(reason, "the server closed the connection").replaceFirst("\\.?$", "."));
  }
}
