package io.pgreflex.source.notify;

import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Transcoder;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import io.pgreflex.value.ExactJson;
import java.nio.ByteBuffer;

/**
 * One NotificationResponse.
 *
 * @param pid the process id of the backend that sent it
 * @param micros when it arrived, since 1970
 */
record Notification(int pid, String channel, String payload, long micros) {
  // The record and its strings.
  private static final int OVERHEAD = 128;

  static Notification read(ByteBuffer body, Transcoder transcoder) {
    int pid = body.getInt();
    String channel = transcoder.text(ProtocolConnection.string(body));
    return new Notification(pid, channel, transcoder.text(ProtocolConnection.string(body)), now());
  }

  static long now() {
    return System.currentTimeMillis() * 1000;
  }

  /** An estimate of its size on the heap. */
  long bytes() {
    return OVERHEAD + channel.length() + 2L * payload.length();
  }

  /** The notification as a message's body and headers. */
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
}
