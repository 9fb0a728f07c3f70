package io.pgreflex.reaction;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database that a reaction writes to exactly once, by committing its checkpoint there. */
public final class Target {
  private static final int DEFAULT_TIMEOUT_MS = 30_000;

  private final ConnectionSettings connection;
  private final Checkpoints checkpoints;
  private final Duration timeout;
  // By claim, the writes whose commit a deferred constraint has refused.
  private final Map<Claim, List<Position>> refused = new ConcurrentHashMap<>();

  /**
   * @param commandTimeoutMs the limit for each statement
   */
  public Target(
      ConnectionSettings connection,
      @Nullable Integer commandTimeoutMs,
      @Nullable String checkpointSchema) {
    BadSetting.requireBetween(commandTimeoutMs, 1, Integer.MAX_VALUE, "commandTimeoutMs");
    this.connection = connection;
    this.checkpoints = new Checkpoints(requireNonNullElse(checkpointSchema, "pgreflex"));
    this.timeout = Duration.ofMillis(requireNonNullElse(commandTimeoutMs, DEFAULT_TIMEOUT_MS));
  }

  /**
   * @param statements called with the new session, outside any transaction
   */
  public Sink open(Claim claim, Function<Session, Statements> statements) {
    return openAround(
        claim, session -> new StatementSink(session, this, statements.apply(session)));
  }

  /**
   * For a reaction that needs the server's answers, and so speaks to it by itself.
   *
   * @param writer its writes run inside a transaction, which they must leave open and usable
   */
  public Sink openAround(Claim claim, Function<Session, Sink> writer) {
    return open(
        claim.reaction(),
        session -> {
          Sink prepared = writer.apply(session);
          return new TargetSink(session, this, claim, checkpoints.claim(session, claim), prepared);
        });
  }

  /** Connects, and closes the session again if it cannot be used. */
  public <T> T open(String reaction, Function<Session, T> use) {
    Session session = Session.openUnpinned(connection, reaction);
    try {
      session.patience(patience(1));
      return use.apply(session);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /** What keeps a check, or the checkpoint table, from working. */
  public List<Fault> diagnose(Function<Session, List<Fault>> check) {
    try (Session session = Session.openUnpinned(connection, "doctor")) {
      return Stream.concat(checkpoints.diagnose(session).stream(), check.apply(session).stream())
          .toList();
    } catch (Fault e) {
      return List.of(e);
    }
  }

  /** The tables that this reaction has ever adopted. */
  public Set<String> owned(Session session, Claim claim) {
    return checkpoints.owned(session, claim);
  }

  /** Notes that the table is this reaction's, which it stays even if the reaction starts afresh. */
  public void adopt(Session session, Claim claim, String table) {
    checkpoints.adopt(session, claim, table);
  }

  public void forget(String source, String reaction) {
    try (Session session = Session.openUnpinned(connection, "teardown")) {
      checkpoints.forget(session, source, reaction);
    }
  }

  /**
   * The statement that limits the others. A wait for a lock ends a little sooner than a statement,
   * with another code, so that a locked table is an outage and not the event's fault.
   */
  public String limits(boolean local) {
    return String.format(
        Locale.ROOT,
        """
        %s, set_config('statement_timeout', '%d', %b), set_config('lock_timeout', '%d', %3$b),
          set_config('idle_in_transaction_session_timeout', '0', %3$b)
        """,
        Session.pin(local),
        timeout.toMillis(),
        local,
        Math.max(1, timeout.toMillis() * 4 / 5));
  }

  /** The server ends each statement in time, but sends its answers only some hundreds at once. */
  Duration patience(int statements) {
    return timeout.multipliedBy(Math.min(statements, 1000)).plusSeconds(10);
  }

  Checkpoints checkpoints() {
    return checkpoints;
  }

  Map<Claim, List<Position>> refused() {
    return refused;
  }
}
