package io.pgreflex.format;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import org.jspecify.annotations.Nullable;

/**
 * The keys that choose how events are written.
 *
 * @param typed whether each event describes its columns, so that a reader can give them types
 * @param decimals how the format {@code debezium} writes a numeric
 */
public record FormatSettings(
    @Nullable Name format, @Nullable Boolean typed, @Nullable Decimals decimals) {
  /** The formats. */
  public enum Name {
    JSON,
    CLOUDEVENTS,
    DEBEZIUM
  }

  /** The values of Debezium's {@code decimal.handling.mode}. */
  public enum Decimals {
    PRECISE,
    STRING,
    DOUBLE
  }

  public FormatSettings {
    if (decimals != null && format != Name.DEBEZIUM) {
      throw new BadSetting(
          "decimals is for format: debezium. The other formats write exact numbers.", "decimals");
    }
    if (Boolean.TRUE.equals(typed) && format == Name.DEBEZIUM) {
      throw new BadSetting("typed is for the formats json and cloudevents.", "typed");
    }
  }

  public boolean isTyped() {
    return Boolean.TRUE.equals(typed);
  }

  public EventFormat create() {
    return create(new WebhookSigner(null));
  }

  /** One whose typed CloudEvents bear a seal. */
  public EventFormat create(WebhookSigner signer) {
    JsonFormat envelope = new JsonFormat(isTyped());
    return switch (requireNonNullElse(format, Name.JSON)) {
      case JSON -> envelope;
      case CLOUDEVENTS -> new CloudEventsFormat(envelope, signer);
      case DEBEZIUM ->
          new DebeziumFormat(new DebeziumValues(requireNonNullElse(decimals, Decimals.PRECISE)));
    };
  }
}
