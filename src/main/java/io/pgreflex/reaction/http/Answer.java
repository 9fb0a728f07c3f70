package io.pgreflex.reaction.http;

import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * A webhook's status, and who is to blame for it.
 *
 * @param pause what Retry-After asked for
 */
record Answer(int status, Duration pause) {
  private static final long MAX_PAUSE_SECONDS = 3600;

  static Answer of(int status, @Nullable String retryAfter) {
    long seconds = retryAfter == null || status < 400 ? 0 : seconds(retryAfter.strip());
    return new Answer(
        status, Duration.ofSeconds(Math.max(0, Math.min(seconds, MAX_PAUSE_SECONDS))));
  }

  boolean isSuccess() {
    return status / 100 == 2;
  }

  String describe(Request.Head request) {
    return "%s answered %d%s."
        .formatted(
            Addresses.origin(request.url()),
            status,
            pause.isZero() ? "" : ", and asked for a pause of " + pause.toSeconds() + " s");
  }

  /** Why the target is down, or null if the request itself is the likelier cause. */
  @Nullable Fault outage(Request.Head request) {
    String problem = describe(request);
    // A 500 is as often a crash on one body. If every event gets one, the pipeline sees that.
    if (status > 501 || status == 408 || status == 425 || status == 429 || !pause.isZero()) {
      return Fault.outage(problem);
    }
    String remedy =
        switch (status) {
          case 401, 403, 407 -> "Check token, headers and signingSecret.";
          case 404, 405, 410, 501 -> "Check baseUrl, and the route's url and method.";
          default -> status / 100 == 3 ? "Redirects are not followed: use the final URL." : null;
        };
    return remedy != null && request.fixed() ? new Fault(Fault.Kind.SETUP, problem, remedy) : null;
  }

  private static long seconds(String retryAfter) {
    if (retryAfter.matches("\\d{1,18}")) {
      return Long.parseLong(retryAfter);
    }
    try {
      Instant then = DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from);
      return then.getEpochSecond() - Instant.now().getEpochSecond();
    } catch (DateTimeParseException neither) {
      return 0;
    }
  }
}
