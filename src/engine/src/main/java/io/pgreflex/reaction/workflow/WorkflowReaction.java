package io.pgreflex.reaction.workflow;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps for each event. If they all work on one database, and in transactions, the checkpoint
 * is committed together with their effects.
 */
public final class WorkflowReaction implements Reaction {
  // A bulk load takes minutes.
  private static final int DEFAULT_TIMEOUT_MS = 3_600_000;

  private final String id;
  private final CompiledSteps steps;
  private final Map<ConnectionSettings, TargetDatabase> targets = new LinkedHashMap<>();
  private final @Nullable TargetDatabase sole;

  public WorkflowReaction(
      String id,
      CompiledSteps steps,
      @Nullable Integer commandTimeoutMs,
      @Nullable String checkpointSchema,
      boolean signsWrites) {
    this.id = id;
    this.steps = steps;
    int timeout = requireNonNullElse(commandTimeoutMs, DEFAULT_TIMEOUT_MS);
    for (ConnectionSettings database : steps.databases()) {
      targets.put(
          database,
          new TargetDatabase(
              database, new TargetDatabase.Options(timeout, checkpointSchema, null, signsWrites)));
    }
    boolean atomic = targets.size() == 1 && steps.producers().allMatch(DatabaseStep::transacted);
    this.sole = atomic ? targets.values().iterator().next() : null;
  }

  /** Those of its steps, in order. */
  public List<ConnectionSettings> databases() {
    return steps.databases();
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    if (sole == null) {
      return new StepSink(steps, new StepResources(this::connect), true);
    }
    if (steps.arePipelined()) {
      return sole.open(
          owner, connection -> new StepStatements(steps, new StepConnection(connection, null)));
    }
    return sole.openAround(
        owner,
        connection ->
            new StepSink(
                steps,
                new StepResources(
                    database -> new StepConnection(connection, StepConnection.Bracket.SAVEPOINT)),
                false));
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

  private StepConnection connect(ConnectionSettings database) {
    TargetDatabase target = requireNonNull(targets.get(database));
    return target.open(
        id, connection -> new StepConnection(connection, StepConnection.Bracket.TRANSACTION));
  }
}
