package io.pgreflex.source.cloudevents;

import static java.util.Objects.requireNonNull;

/** Why a request is not accepted, in words for the sender. */
final class RequestRefusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  RequestRefusal(int status, String reason) {
    super(reason, null, false, false);
    this.status = status;
  }

  int status() {
    return status;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
