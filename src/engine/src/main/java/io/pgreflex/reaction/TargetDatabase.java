package io.pgreflex.reaction;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database that a reaction writes to exactly once, by committing its checkpoint there. */
public final class TargetDatabase {
  /** After this many lock conflicts in a row, the lock time-out stops growing. */
  private static final int MAX_CONFLICTS = 3;

  /**
   * A reaction's settings for its target. Null means the default.
   *
   * @param commandTimeoutMs the limit for each statement
   * @param signsWrites whether each transaction tells the sources which reaction wrote it
   */
  public record Options(
      @Nullable Integer commandTimeoutMs,
      @Nullable String checkpointSchema,
      @Nullable Integer maxConnections,
      boolean signsWrites) {
    public Options {
      BadSetting.requireBetween(commandTimeoutMs, 1, Integer.MAX_VALUE, "commandTimeoutMs");
      BadSetting.requireBetween(maxConnections, 1, Integer.MAX_VALUE, "maxConnections");
    }
  }

  private final ConnectionSettings connection;
  private final Options options;
  private final CheckpointTable checkpoints;
  private final Duration timeout;
  private final List<String> limits;
  // By owner, the write whose commit a deferred constraint has refused.
  private final Map<CheckpointOwner, List<Position>> refused = new ConcurrentHashMap<>();

  private final Map<CheckpointOwner, LockWaits> lockWaits = new ConcurrentHashMap<>();

  public TargetDatabase(ConnectionSettings connection, Options options) {
    this(connection, options, List::of);
  }

  /** {@code keptTables} gives the names in SQL of the tables that the reaction keeps there. */
  public TargetDatabase(
      ConnectionSettings connection, Options options, Supplier<List<String>> keptTables) {
    this.connection = connection;
    this.options = options;
    this.checkpoints =
        new CheckpointTable(requireNonNullElse(options.checkpointSchema, "pgreflex"), keptTables);
    this.timeout = ReactionSettings.timeout(options.commandTimeoutMs);
    this.limits =
        IntStream.rangeClosed(0, MAX_CONFLICTS)
            .mapToObj(conflicts -> limits(timeout, conflicts, true))
            .toList();
  }

  /** Opens a sink. The function {@code statements} is called outside any transaction. */
  public Sink open(CheckpointOwner owner, Function<TargetConnection, EventStatements> statements) {
    return openAround(owner, pooled -> new StatementSink(pooled, this, statements.apply(pooled)));
  }

  /**
   * Opens a sink for a reaction that needs query results, and so uses the connection itself.
   *
   * @param writer creates a sink that writes inside a transaction, and must leave it open and
   *     usable
   */
  public Sink openAround(CheckpointOwner owner, Function<TargetConnection, Sink> writer) {
    return open(
        owner.reaction(),
        pooled -> {
          Sink prepared = writer.apply(pooled);
          TargetCheckpoint checkpoint =
              owner.isFenced() ? checkpoints.claim(pooled.session(), owner) : TargetCheckpoint.NONE;
          return new TargetSink(pooled, this, owner, checkpoint, prepared);
        });
  }

  /** For a sink that writes through the application's connections. */
  public ApplicationCheckpoint claim(CheckpointOwner owner) {
    return new ApplicationCheckpoint(connection, this, owner);
  }

  /** Connects, and leaves the pool again if the connection cannot be used. */
  public <T> T open(String reaction, Function<TargetConnection, T> use) {
    TargetConnection pooled = connection(reaction);
    try {
      var unused = pooled.session();
      T opened = use.apply(pooled);
      pooled.release();
      return opened;
    } catch (RuntimeException e) {
      pooled.close();
      throw e;
    }
  }

  /** A place in the pool, which connects when it is first used. */
  public TargetConnection connection(String reaction) {
    return new TargetConnection(
        this, new TargetPool.Borrower(connection, reaction), options.maxConnections);
  }

  /** Returns the faults that a check finds, and any that prevent use of the checkpoint table. */
  public List<Fault> diagnose(Function<Session, List<Fault>> check) {
    try (Session session = Session.openUnpinned(connection, "doctor")) {
      return Stream.concat(checkpoints.diagnose(session).stream(), check.apply(session).stream())
          .toList();
    } catch (Fault e) {
      return List.of(e);
    }
  }

  public OwnedTables ownedTables() {
    return checkpoints.owned();
  }

  public void forget(String source, String reaction, String origin) {
    try (Session session = Session.openUnpinned(connection, "teardown")) {
      checkpoints.forget(session, source, reaction, origin);
    }
  }

  /**
   * The statement that sets our time-outs until the transaction ends.
   *
   * <p>The server ends a deadlock by aborting whoever has waited for {@code deadlock_timeout}. So
   * we give up after a twentieth of that, and after two fifths at most. A lock time-out has its own
   * SQLSTATE, so a locked table counts as an outage and not as the event's fault.
   *
   * @param conflicts how often in a row the sink has given up on a lock; each time doubles the wait
   */
  String limits(int conflicts) {
    return limits.get(Math.min(conflicts, MAX_CONFLICTS));
  }

  /** The time-outs for a short transaction. */
  public String limits() {
    return limits(MAX_CONFLICTS);
  }

  String sessionLimits() {
    return limits(timeout, MAX_CONFLICTS, false);
  }

  /** For a transaction of the application, whose other settings are left alone. */
  String applicationLimits() {
    return "SELECT "
        + lockTimeout(timeout, MAX_CONFLICTS, true)
        + ", "
        + Session.durableCommit(true);
  }

  private static String limits(Duration timeout, int conflicts, boolean local) {
    return String.format(
        Locale.ROOT,
        "%s, set_config('statement_timeout', '%d', %b), %s, set_config('idle_in_transaction_session_timeout', '0', %3$b)",
        Session.pin(local),
        timeout.toMillis(),
        local,
        lockTimeout(timeout, conflicts, local));
  }

  private static String lockTimeout(Duration timeout, int conflicts, boolean local) {
    return String.format(
        Locale.ROOT,
        "set_config('lock_timeout', greatest(1, least(%d, extract(epoch FROM current_setting('deadlock_timeout')::interval) * %d))::int::text, %b)",
        timeout.toMillis() * 4 / 5,
        50 << conflicts,
        local);
  }

  /** How long to wait for a response. The server sends hundreds of results at once. */
  Duration patience(int statements) {
    return timeout.multipliedBy(Math.min(statements, 1000)).plusSeconds(10);
  }

  CheckpointTable checkpoints() {
    return checkpoints;
  }

  boolean signsWrites() {
    return options.signsWrites;
  }

  LockWaits lockWaits(CheckpointOwner owner) {
    return lockWaits.computeIfAbsent(owner, key -> new LockWaits());
  }

  Map<CheckpointOwner, List<Position>> refused() {
    return refused;
  }
}
