package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.Target;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps for each event. If they all work on one database, and in transactions, the checkpoint
 * is committed together with their effects.
 */
public final class Workflow implements Reaction {
  // A bulk load takes minutes.
  private static final int DEFAULT_TIMEOUT_MS = 3_600_000;

  private final String id;
  private final Steps steps;
  private final Map<ConnectionSettings, Target> targets = new LinkedHashMap<>();
  private final @Nullable Target sole;

  public Workflow(
      String id,
      Steps steps,
      @Nullable Integer commandTimeoutMs,
      @Nullable String checkpointSchema,
      boolean signsWrites) {
    this.id = id;
    this.steps = steps;
    int timeout = requireNonNullElse(commandTimeoutMs, DEFAULT_TIMEOUT_MS);
    for (ConnectionSettings database : steps.databases()) {
      targets.put(
          database,
          new Target(database, new Target.Options(timeout, checkpointSchema, null, signsWrites)));
    }
    boolean atomic = targets.size() == 1 && steps.producers().allMatch(Producer::transacted);
    this.sole = atomic ? targets.values().iterator().next() : null;
  }

  /** Those of its steps, in order. */
  public List<ConnectionSettings> databases() {
    return steps.databases();
  }

  @Override
  public Sink open(Claim claim) {
    if (sole == null) {
      return new StepSink(steps, new Tools(this::connect), true);
    }
    if (steps.arePipelined()) {
      return sole.open(claim, connection -> new StepStatements(steps, new Link(connection, null)));
    }
    return sole.openAround(
        claim,
        connection ->
            new StepSink(
                steps, new Tools(database -> new Link(connection, Link.Bracket.SAVEPOINT)), false));
  }

  @Override
  public Guarantee guarantee() {
    return sole == null ? Guarantee.AT_LEAST_ONCE : Guarantee.EXACTLY_ONCE;
  }

  @Override
  public List<Fault> diagnose() {
    if (sole != null) {
      return sole.diagnose(session -> List.of());
    }
    targets.keySet().forEach(database -> connect(database).close());
    return List.of();
  }

  @Override
  public void forget(String source, String origin) {
    if (sole != null) {
      sole.forget(source, id, origin);
    }
  }

  /** PostgreSQL sends the equal notifications of one transaction as one. */
  @Override
  public boolean sharesCommits() {
    return !steps.notifies();
  }

  @Override
  public boolean backfillsByDefault() {
    return !targets.isEmpty() && steps.tellNobody();
  }

  private Link connect(ConnectionSettings database) {
    Target target = requireNonNull(targets.get(database));
    return target.open(id, connection -> new Link(connection, Link.Bracket.TRANSACTION));
  }
}
