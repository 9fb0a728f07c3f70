package io.pgreflex.host.admin;

import io.pgreflex.pipeline.Removal;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Asks the operator before anything is removed.
 *
 * @param ask whether the operator agrees to these removals, each in words such as "the publication
 *     orders"
 * @param removed is told of each removal once it is done
 */
public record Confirmation(Predicate<List<String>> ask, Consumer<String> removed) {
  /** For a caller that has already asked. */
  public static final Confirmation GIVEN = given(what -> {});

  /** For a caller that must first show what would go, and so agrees to nothing. */
  public static Confirmation withheld(Consumer<List<String>> listener) {
    return new Confirmation(
        removals -> {
          listener.accept(removals);
          return false;
        },
        what -> {});
  }

  public static Confirmation given(Consumer<String> listener) {
    return new Confirmation(removals -> true, listener);
  }

  /** Returns whether the operator agreed. */
  boolean remove(List<Removal> removals) {
    if (!ask.test(removals.stream().map(Removal::what).toList())) {
      return false;
    }
    for (Removal removal : removals) {
      removal.action().run();
      removed.accept(removal.what());
    }
    return true;
  }
}
