package io.pgreflex.pipeline;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Acts on events. Order, batches, retries, backlog and dead letters are the pipeline's work. */
public interface Reaction {
  /** Where a reaction's checkpoint is kept, and so what it can promise. */
  enum Guarantee {
    /** In the state store. Events may be repeated after a crash. */
    AT_LEAST_ONCE,
    /** In the target, which commits it together with the effects. */
    EXACTLY_ONCE
  }

  /**
   * Connects to the target. There is one sink for each source and each unit of concurrency, and
   * they are all opened anew after an outage.
   */
  Sink open(CheckpointOwner owner);

  default Guarantee guarantee() {
    return Guarantee.AT_LEAST_ONCE;
  }

  /**
   * Whether its guarantee depends on code, so that its checkpoint may have to move into its target.
   */
  default boolean mayChangeGuarantee() {
    return false;
  }

  /** Its target, if its settings do not tell. */
  default Optional<ReactionTarget> targetInCode() {
    return Optional.empty();
  }

  /** The events that it acts on. Its sinks are not given the others. */
  default List<Event> select(List<Event> events) {
    return events;
  }

  /**
   * Refuses, with a fault of kind CONFIG, a table or query whose events could never be handled. It
   * is called before delivery starts, and does no I/O.
   */
  default void check(Relation followed) {}

  /** Whether it does anything with the rows of a table that it follows. */
  default boolean takes(Relation followed) {
    return true;
  }

  /** The faults that would keep this reaction from working, for {@code doctor}. Changes nothing. */
  default List<Fault> diagnose() {
    return List.of();
  }

  /** What would go wrong with a source's tables. An error refuses a first start. It does no I/O. */
  default List<Finding> examine(SourceTables followed) {
    return List.of();
  }

  /** Like {@link #diagnose}, for what is less than an error. */
  default List<Fault> risks() {
    return List.of();
  }

  /**
   * Removes the checkpoints that the target keeps for a source, for {@code teardown}.
   *
   * @param origin see {@link CheckpointOwner#origin}
   */
  default void forget(String source, String origin) {}

  /**
   * Whether the target is meant to equal what it follows. After a gap it then gets all the rows
   * again: behind a TRUNCATE, or else by comparison with its {@link #keptTables}.
   */
  default boolean mirrors() {
    return false;
  }

  /**
   * Whether only the last state of each row matters to the target. A row's changes may then arrive
   * as one, through {@link Sink#tryWrite}, so an update or a delete may be of a row that the target
   * has never had.
   */
  default boolean takesNetChanges() {
    return false;
  }

  /**
   * Where the target keeps an event's row, if the row's key alone does not tell. Only changes with
   * equal answers are merged. Null if the event moves its row, or if there is no telling.
   */
  default @Nullable String targetKeyOf(Event event) {
    return "";
  }

  /** Whether it has {@link #keptTables}, and alters them as their {@link TableLayout}s change. */
  default boolean keepsTables() {
    return false;
  }

  /** Empty unless the reaction can list the rows that it holds. */
  default Optional<KeptTables> keptTables(CheckpointOwner owner) {
    return Optional.empty();
  }

  /** Whether the effects of several source transactions may be committed together. */
  default boolean sharesCommits() {
    return true;
  }

  /** Whether it gets the existing rows of its queries when the config does not say. */
  default boolean backfillsByDefault() {
    return false;
  }
}
