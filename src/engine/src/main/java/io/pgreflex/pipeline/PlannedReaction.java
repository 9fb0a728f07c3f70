package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNullElse;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A reaction as one source's pipeline sees it.
 *
 * @param feeds the ids that it follows among that source and its queries
 * @param errorHandler who is told of its dead letters
 */
public record PlannedReaction(
    ReactionOptions options,
    Reaction reaction,
    Set<String> feeds,
    @Nullable PlannedReaction errorHandler) {
  public String id() {
    return options.id();
  }

  public boolean isExactlyOnce() {
    return reaction.guarantee() == Reaction.Guarantee.EXACTLY_ONCE;
  }

  /** See {@link Reaction#mirrors}. */
  public boolean mirrors() {
    return reaction.mirrors();
  }

  /** Whether it receives the rows that a query's result has when it starts to follow it. */
  public boolean backfillsQueries() {
    return requireNonNullElse(options.backfill(), reaction.backfillsByDefault());
  }

  /** Whether giving it all the rows again makes up for changes that it has missed. */
  public boolean isRefillable() {
    return reaction.mirrors() && backfillsTables();
  }

  /** Whether it receives the rows that a table has when it starts to follow it. */
  public boolean backfillsTables() {
    return requireNonNullElse(options.backfill(), reaction.mirrors());
  }
}
