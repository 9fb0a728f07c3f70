package io.pgreflex.host;

import io.pgreflex.source.postgres.Maintenance.Removal;
import java.util.List;

/** Asks the operator before anything is removed. */
public abstract class Consent {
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
