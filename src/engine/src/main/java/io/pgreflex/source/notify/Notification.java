package io.pgreflex.source.notify;

import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.value.ExactJson;
import java.nio.ByteBuffer;

/**
 * One NotificationResponse.
 *
 * @param pid that of the backend that sent it
 * @param micros when it arrived, since 1970
 */
record Notification(int pid, String channel, String payload, long micros) {
  // The record and its strings.
  private static final int OVERHEAD = 128;

  static Notification read(ByteBuffer body, Transcoder transcoder) {
    return new Notification(
        body.getInt(), transcoder.text(string(body)), transcoder.text(string(body)), now());
  }

  static long now() {
    return System.currentTimeMillis() * 1000;
  }

  /** About how much memory it holds. */
  long bytes() {
    return OVERHEAD + channel.length() + 2L * payload.length();
  }

  /** As a message's body and headers. */
  Tuple row() {
    String headers =
        ExactJson.text(
            out -> {
              out.writeStartObject();
              out.writeStringField("HelixPgChannel", channel);
              out.writeNumberField("HelixPgNotifyPID", pid);
              out.writeStringField("HelixPgPayload", payload);
              out.writeStringField("postgres.channel", channel);
              out.writeNumberField("postgres.notifyPid", pid);
              out.writeEndObject();
            });
    return Tuple.of(payload, headers);
  }

  private static ByteBuffer string(ByteBuffer in) {
    int start = in.position();
    int end = start;
    while (in.get(end) != 0) {
      end++;
    }
    in.position(end + 1);
    return in.slice(start, end - start);
  }
}
