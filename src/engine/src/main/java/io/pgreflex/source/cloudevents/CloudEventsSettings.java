package io.pgreflex.source.cloudevents;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Secret;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.format.WebhookSigner;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.SharedSourceSettings;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the source {@code cloudevents}. A request needs the token or a signature.
 *
 * @param token a request's bearer token
 * @param signingSecret the secret that signs each event; or several, with spaces between
 */
@KindName("cloudevents")
public record CloudEventsSettings(
    @Secret @Nullable String token,
    @Secret @Nullable String signingSecret,
    @Nullable Integer maxBodyMb)
    implements SharedSourceSettings {
  private static final int MIN_TOKEN_LENGTH = 16;
  private static final int DEFAULT_MAX_BODY_MB = 8;
  private static final int LARGEST_MAX_BODY_MB = 512;

  public CloudEventsSettings {
    if (token == null && signingSecret == null) {
      throw new BadSetting(
          "This source needs a signingSecret or a token, the same as that of the reaction that sends to it.");
    }
    if (token != null && token.strip().length() < MIN_TOKEN_LENGTH) {
      throw new BadSetting(
          "token must have at least 16 characters. Make one with: openssl rand -hex 32", "token");
    }
    BadSetting.requireBetween(maxBodyMb, 1, LARGEST_MAX_BODY_MB, "maxBodyMb");
  }

  @Override
  public boolean hasToken(@Nullable String other) {
    return token != null && other != null && token.strip().equals(other.strip());
  }

  @Override
  public CloudEventsSource create(String id) {
    return new CloudEventsSource(
        new RequestReader(id, token, new WebhookSigner(signingSecret)),
        requireNonNullElse(maxBodyMb, DEFAULT_MAX_BODY_MB) << 20);
  }

  public static final class Provider implements KindProvider {}
}
