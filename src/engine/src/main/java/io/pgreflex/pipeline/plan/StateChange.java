package io.pgreflex.pipeline.plan;

import io.pgreflex.fault.Fault;

/**
 * One thing that a start does to the saved state of an entry.
 *
 * @param kind source, workflow, query or reaction
 * @param savedId the id that the state has before the start
 * @param effect whole sentences, which hold both before the start and in its log
 */
public record StateChange(
    Action action, String kind, String id, String savedId, String effect, String remedy) {
  /** The action that the start takes. */
  public enum Action {
    REFUSE,
    RENAME,
    ORPHAN,
    ADOPT,
    /** A reaction that mirrors what it follows has another target. */
    FILL_AGAIN,
    /** A mirror is filled again only if the database at its new address lacks its checkpoint. */
    FILL_IF_BEHIND,
    /** Any other reaction stops in that case. */
    STOP_IF_BEHIND,
    /** A query is read from its tables. */
    READ_AGAIN,
    /** A reaction goes on, and is marked as having missed changes. */
    MISS_CHANGES
  }

  static StateChange rename(String kind, String id, String old) {
    String effect = "It takes over the saved state of " + old + ".";
    return new StateChange(Action.RENAME, kind, id, old, effect, "");
  }

  public static StateChange refusal(String kind, String id, String problem, String remedy) {
    return new StateChange(Action.REFUSE, kind, id, id, problem, remedy);
  }

  /** For a new entry that looks like one which has just left the config. */
  static StateChange likelyRename(String kind, String id, String old, String same, String more) {
    String problem = "It is new, and has the same %s as %s, which has left the config.";
    String remedy =
        "To go on with that one's state, give it `renamedFrom: %1$s`. To start anew, first run `pgreflex forget %1$s`.%2$s";
    return refusal(kind, id, problem.formatted(same, old), remedy.formatted(old, more));
  }

  static StateChange ambiguousRename(String kind, String id, String old) {
    String problem = "It is renamed from %s, but both ids have saved state.";
    String remedy = "To go on with its own, remove renamedFrom or run `pgreflex forget %s`.";
    return refusal(kind, id, problem.formatted(old), remedy.formatted(old));
  }

  public String subject() {
    return kind + " " + id;
  }

  public Fault fault() {
    return Fault.config("The " + subject() + ": " + effect, remedy);
  }
}
