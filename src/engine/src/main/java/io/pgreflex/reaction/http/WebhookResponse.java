package io.pgreflex.reaction.http;

import io.netty.handler.codec.DateFormatter;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/**
 * A webhook's response, and the failure that it stands for.
 *
 * @param pause the value of Retry-After, or null without that header
 * @param body the start of an error's body. It may repeat secrets: see {@link ReasonRedactor}
 */
record WebhookResponse(int status, @Nullable Duration pause, String body) {
  private static final double MAX_PAUSE_SECONDS = 3600;

  static WebhookResponse of(int status, MultiMap headers, String body) {
    return new WebhookResponse(status, status < 400 ? null : pause(headers), body);
  }

  boolean isSuccess() {
    return status / 100 == 2;
  }

  /** Maps the status to a failure. The kind DATA blames the events of the request. */
  Fault failure(WebhookRequest.Head request) {
    String problem = describe(request, "");
    Fault refused = new Fault(FailureCode.BAD_DATA, problem);
    Fault fault =
        switch (status) {
          case 408, 409, 421, 423, 425, 429 -> Fault.outage(problem);
          case 401, 403, 407 ->
              new Fault(
                  FailureCode.LOGIN_REFUSED, problem, "Check token, headers and signingSecret.");
          case 101, 404, 405, 410, 501 ->
              Fault.setup(problem, "Check baseUrl, and the route's url and method.");
          case 300, 301, 302, 303, 304, 305, 307, 308 ->
              Fault.setup(problem, "Redirects are not followed: use the final URL.");
          // A 500 is often a crash on one body. If every event gets one, the pipeline notices.
          default -> status > 500 ? Fault.outage(problem) : refused;
        };
    if (pause != null) {
      return Fault.outage(problem);
    }
    // If the URL depends on an event, what looks like a wrong set-up may be that event's fault.
    return fault.kind() == Fault.Kind.SETUP && !request.fixed() && status < 500 ? refused : fault;
  }

  /** Describes the response, with the receiver's error message unless that is empty. */
  String describe(WebhookRequest.Head request, String reason) {
    String start = WebhookUrls.origin(request.url()) + " answered " + status;
    if (pause != null && !pause.isZero()) {
      return start + ", and asked for a pause of " + pause.toSeconds() + " s.";
    }
    return reason.isEmpty() ? start + "." : start + ": " + reason;
  }

  private static @Nullable Duration pause(MultiMap headers) {
    String asked = headers.get("retry-after");
    if (asked == null) {
      return null;
    }
    if (asked.strip().matches("\\d+(\\.\\d+)?")) {
      return bounded(Double.parseDouble(asked));
    }
    Instant then = date(asked);
    // The receiver's clock may differ from ours.
    Instant sent = date(headers.get("date"));
    Instant now = sent == null ? Instant.now() : sent;
    return then == null ? null : bounded((double) (then.getEpochSecond() - now.getEpochSecond()));
  }

  private static Duration bounded(double seconds) {
    return Duration.ofSeconds((long) Math.ceil(Math.max(0, Math.min(seconds, MAX_PAUSE_SECONDS))));
  }

  @SuppressWarnings("JavaUtilDate") // Netty reads all three of HTTP's date formats.
  private static @Nullable Instant date(@Nullable String text) {
    Date date = text == null ? null : DateFormatter.parseHttpDate(text);
    return date == null ? null : date.toInstant();
  }
}
