package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;

/** This message can never get through a step, so trying again would be pointless. */
final class UnfitMessage extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnfitMessage(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
