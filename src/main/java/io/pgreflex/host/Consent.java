package io.pgreflex.host;

import io.pgreflex.source.postgres.Maintenance.Removal;
import java.util.List;
import java.util.function.Consumer;

/** Asks the operator before anything is removed. */
public abstract class Consent {
  /** For a caller that has already asked. */
  public static final Consent GIVEN = given(what -> {});

  /** For a caller that must first show what would go, and so agrees to nothing. */
  public static Consent withheld(Consumer<List<String>> listener) {
    return new Consent() {
      @Override
      protected boolean isGiven(List<String> removals) {
        listener.accept(removals);
        return false;
      }

      @Override
      protected void removed(String what) {}
    };
  }

  public static Consent given(Consumer<String> listener) {
    return new Consent() {
      @Override
      protected boolean isGiven(List<String> removals) {
        return true;
      }

      @Override
      protected void removed(String what) {
        listener.accept(what);
      }
    };
  }

  /**
   * @param removals each in words, such as "the publication orders"
   */
  protected abstract boolean isGiven(List<String> removals);

  protected abstract void removed(String what);

  /** Returns whether the operator agreed. */
  final boolean remove(List<Removal> removals) {
    if (!isGiven(removals.stream().map(Removal::what).toList())) {
      return false;
    }
    for (Removal removal : removals) {
      removal.action().run();
      removed(removal.what());
    }
    return true;
  }
}
