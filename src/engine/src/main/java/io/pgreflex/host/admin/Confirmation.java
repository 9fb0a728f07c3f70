package io.pgreflex.host.admin;

import io.pgreflex.source.postgres.ReplicationMaintenance.Removal;
import java.util.List;
import java.util.function.Consumer;

/** Asks the operator before anything is removed. */
public abstract class Confirmation {
  /** For a caller that has already asked. */
  public static final Confirmation GIVEN = given(what -> {});

  /** For a caller that must first show what would go, and so agrees to nothing. */
  public static Confirmation withheld(Consumer<List<String>> listener) {
    return new Confirmation() {
      @Override
      protected boolean isGiven(List<String> removals) {
        listener.accept(removals);
        return false;
      }

      @Override
      protected void removed(String what) {}
    };
  }

  public static Confirmation given(Consumer<String> listener) {
    return new Confirmation() {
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
