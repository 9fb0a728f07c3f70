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
public record Subscriber(
    Subscription subscription,
    Reaction reaction,
    Set<String> feeds,
    @Nullable Subscriber errorHandler) {

  public String id() {
    return subscription.id();
  }

  /** Whether it receives the rows that a query's result has when it starts to follow it. */
  public boolean backfillsQueries() {
    return requireNonNullElse(subscription.backfill(), reaction.backfillsByDefault());
  }

  /** Whether giving it all the rows again makes up for changes that it has missed. */
  public boolean isRefillable() {
    return reaction.mirrors() && backfillsTables();
  }

  /** Whether it receives the rows that a table has when it starts to follow it. */
  public boolean backfillsTables() {
    return requireNonNullElse(subscription.backfill(), reaction.mirrors());
  }
}
