package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;

/** A step can never process this message, so it is not retried. */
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
