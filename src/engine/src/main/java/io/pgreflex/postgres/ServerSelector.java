package io.pgreflex.postgres;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import io.pgreflex.postgres.login.Login;
import io.pgreflex.postgres.login.SocketChannels;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tries an endpoint's servers in turn, as libpq does, until one is what {@code
 * target_session_attrs} asks for. A server that is down is skipped. One that refuses the login ends
 * the search.
 */
final class ServerSelector {
  private static final String STATE =
      "SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::bool";

  private final Endpoint endpoint;
  private final Map<String, String> startup;
  private final List<Fault> failures = new ArrayList<>();

  /** The parameters are added to the start-up message. */
  ServerSelector(Endpoint endpoint, String purpose, Map<String, String> parameters) {
    this.endpoint = endpoint;
    startup = new HashMap<>(parameters);
    startup.put("client_encoding", "UTF8");
    startup.put("application_name", endpoint.applicationName(purpose));
    endpoint.get(LibpqKeyword.OPTIONS).ifPresent(options -> startup.put("options", options));
  }

  Session connect() {
    // libpq's default is any, but slots, state and targets are all written to.
    String byDefault = endpoint.servers().size() > 1 ? "primary" : "any";
    // A source's stream must come from the server that its other connection has checked.
    boolean replicates = startup.containsKey("replication");
    String given = endpoint.get(LibpqKeyword.TARGET_SESSION_ATTRS).orElse(byDefault);
    String wanted = replicates && given.equals("any") ? byDefault : given;
    Optional<Session> found =
        wanted.equals("prefer-standby") ? find("standby").or(() -> find("any")) : find(wanted);
    return found.orElseThrow(this::allFailed);
  }

  private Optional<Session> find(String wanted) {
    failures.clear();
    for (Endpoint.Server server : inOrder(endpoint.servers())) {
      Endpoint at = endpoint.at(server);
      for (SocketAddress address : addresses(at)) {
        try {
          return Optional.of(
              new Session(Login.to(at, address, startup)).orClose(s -> require(wanted, s)));
        } catch (Fault failure) {
          recordFailure(at, failure);
        }
      }
    }
    return Optional.empty();
  }

  private List<SocketAddress> addresses(Endpoint at) {
    try {
      return inOrder(SocketChannels.resolve(at.current()));
    } catch (Fault failure) {
      recordFailure(at, failure);
      return List.of();
    }
  }

  private void recordFailure(Endpoint at, Fault failure) {
    if (Thread.currentThread().isInterrupted()) {
      throw Fault.interrupted();
    }
    Fault placed = failure.in("Cannot connect to " + at);
    if (failure.kind() != Fault.Kind.OUTAGE) {
      throw placed;
    }
    failures.add(placed);
  }

  private static Session require(String wanted, Session session) {
    if (wanted.equals("any")) {
      return session;
    }
    ResultRow state = session.script(STATE).get(0);
    String role = state.isTrue(0) ? "standby" : "primary";
    String access = state.isTrue(1) ? "read-only" : "read-write";
    if (wanted.equals(role) || wanted.equals(access)) {
      return session;
    }
    throw new Fault(
        FailureCode.UNAVAILABLE,
        "it is a %s %s, and target_session_attrs is %s.".formatted(access, role, wanted),
        "Add the right server to the hosts, or change target_session_attrs.");
  }

  /** Names every server's failure, under the code of one that answered, if any did. */
  private Fault allFailed() {
    Stream<Fault> answered = failures.stream().filter(f -> f.code() != FailureCode.UNREACHABLE);
    Fault main = answered.findFirst().orElse(failures.get(0));
    String problems = failures.stream().map(Fault::problem).distinct().collect(joining(" "));
    return new Fault(main.code(), problems, main.remedy(), main.sqlState());
  }

  private <T> List<T> inOrder(List<T> items) {
    List<T> order = new ArrayList<>(items);
    if (endpoint.is(LibpqKeyword.LOAD_BALANCE_HOSTS, "random")) {
      Collections.shuffle(order);
    }
    return order;
  }
}
