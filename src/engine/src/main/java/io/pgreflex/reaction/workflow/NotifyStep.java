package io.pgreflex.reaction.workflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.value.ExactJson;
import java.util.function.Consumer;

/** Sends the body as a notification, which PostgreSQL delivers when the transaction commits. */
record NotifyStep(String channel) implements DatabaseStep.Work {
  private static final int MAX_CHANNEL_BYTES = 63;
  private static final int MAX_PAYLOAD_BYTES = 7999;

  NotifyStep {
    if (channel.isEmpty() || channel.getBytes(UTF_8).length > MAX_CHANNEL_BYTES) {
      throw new BadSetting(
          "notify needs a channel of up to 63 bytes, as in postgres://alerts/notify?dsn=...");
    }
  }

  @Override
  public void apply(
      WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next) {
    String payload = requireNonNullElse(ExactJson.plainText(message.body()), "");
    int bytes = payload.getBytes(UTF_8).length;
    if (bytes > MAX_PAYLOAD_BYTES) {
      throw new UnfitMessage(
          "The body has %d bytes, and a notification can carry %d. Send only a key, with setBody."
              .formatted(bytes, MAX_PAYLOAD_BYTES));
    }
    connection.send("SELECT pg_notify($1, $2)", channel, payload);
    next.accept(message.withHeader("postgres.channel", channel));
  }
}
