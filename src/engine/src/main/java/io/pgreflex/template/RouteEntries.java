package io.pgreflex.template;

import org.jspecify.annotations.Nullable;

/** The entries of a route. For one that is left out, the next wider route applies. */
public interface RouteEntries<E> {
  @Nullable E added();

  @Nullable E updated();

  @Nullable E deleted();

  @Nullable E truncated();
}
