package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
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
  private final @Nullable TargetDatabase onlyTarget;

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
      var options = new TargetDatabase.Options(timeout, checkpointSchema, null, signsWrites);
      targets.put(database, new TargetDatabase(database, options));
    }
    boolean atomic =
        targets.size() == 1 && steps.databaseSteps().allMatch(DatabaseStep::transacted);
    this.onlyTarget = atomic ? targets.values().iterator().next() : null;
  }

  /** The databases of the steps, in order. */
  public List<ConnectionSettings> databases() {
    return steps.databases();
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    if (onlyTarget == null) {
      return new StepSink(steps, new StepResources(this::connect), true);
    }
    if (steps.arePipelined()) {
      return onlyTarget.open(
          owner, connection -> new StepStatements(steps, new StepConnection(connection, null)));
    }
    return onlyTarget.openAround(
        owner,
        connection -> {
          var shared = new StepConnection(connection, StepConnection.Boundary.SAVEPOINT);
          return new StepSink(steps, new StepResources(database -> shared), false);
        });
  }

  @Override
  public Guarantee guarantee() {
    return onlyTarget == null ? Guarantee.AT_LEAST_ONCE : Guarantee.EXACTLY_ONCE;
  }

  @Override
  public List<Fault> diagnose() {
    if (onlyTarget != null) {
      return onlyTarget.diagnose(session -> List.of());
    }
    targets.keySet().forEach(database -> connect(database).close());
    return List.of();
  }

  @Override
  public void forget(String source, String origin) {
    if (onlyTarget != null) {
      onlyTarget.forget(source, id, origin);
    }
  }

  /** PostgreSQL merges the equal notifications of one transaction into one. */
  @Override
  public boolean sharesCommits() {
    return !steps.notifies();
  }

  @Override
  public boolean backfillsByDefault() {
    return !targets.isEmpty() && steps.onlyWriteTables();
  }

  private StepConnection connect(ConnectionSettings database) {
    TargetDatabase target = requireNonNull(targets.get(database));
    return target.open(
        id, connection -> new StepConnection(connection, StepConnection.Boundary.TRANSACTION));
  }
}
