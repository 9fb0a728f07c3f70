package io.pgreflex.source.cloudevents;

import static java.util.Objects.requireNonNull;

/** The HTTP status and the reason for refusing a request, worded for the sender. */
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
