package io.pgreflex.reaction.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.BadSetting;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Signs requests as Standard Webhooks lays down. */
final class Signer {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_KEY_BYTES = 24;

  private final List<SecretKeySpec> keys;

  Signer(@Nullable String secrets) {
    keys =
        secrets == null
            ? List.of()
            : Stream.of(secrets.strip().split("\\s+")).map(Signer::key).toList();
  }

  /** The headers that prove a body. There are none without a secret. */
  Map<String, String> headers(String requestId, byte[] body) {
    if (keys.isEmpty()) {
      return Map.of();
    }
    // A dot separates the parts of what is signed, so an id must have none.
    String id = requestId.replace('.', '_');
    String now = String.valueOf(Instant.now().getEpochSecond());
    String signatures =
        keys.stream().map(key -> sign(key, id + "." + now + ".", body)).collect(joining(" "));
    return Map.of("webhook-id", id, "webhook-timestamp", now, "webhook-signature", signatures);
  }

  private static String sign(SecretKeySpec key, String prefix, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(prefix.getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }

  private static SecretKeySpec key(String secret) {
    byte[] key;
    try {
      key = Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
    } catch (IllegalArgumentException notBase64) {
      key = new byte[0];
    }
    if (key.length < MIN_KEY_BYTES) {
      throw new BadSetting(
          "signingSecret must be whsec_ and at least 24 bytes in base64. Make one with:"
              + " echo whsec_$(openssl rand -base64 32)",
          "signingSecret");
    }
    return new SecretKeySpec(key, ALGORITHM);
  }
}
