package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.value.ExactJson;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Signs requests according to Standard Webhooks, and seals events with the same secrets. */
public final class WebhookSigner {
  /** The attribute of a CloudEvent that holds its seal. */
  public static final String SEAL = "pgreflexseal";

  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_KEY_BYTES = 24;

  private final List<SecretKeySpec> keys;

  public WebhookSigner(@Nullable String secrets) {
    String[] each = secrets == null ? new String[0] : secrets.strip().split("\\s+");
    keys = Stream.of(each).map(WebhookSigner::key).toList();
  }

  public boolean hasSecret() {
    return !keys.isEmpty();
  }

  /** The headers that authenticate a body. There are none without a secret. */
  public Map<String, String> headers(String requestId, byte[] body) {
    if (keys.isEmpty()) {
      return Map.of();
    }
    // A dot separates the parts of what is signed, so an id must have none.
    String id = requestId.replace('.', '_');
    String now = String.valueOf(Instant.now().getEpochSecond());
    String signatures =
        keys.stream()
            .map(key -> mac(key, id + "." + now + ".", body))
            .map(mac -> "v1," + Base64.getEncoder().encodeToString(mac))
            .collect(joining(" "));
    return Map.of("webhook-id", id, "webhook-timestamp", now, "webhook-signature", signatures);
  }

  /** Whether the seal was made for this event with one of the secrets. */
  public boolean accepts(Event event, @Nullable String seal) {
    if (seal == null) {
      return false;
    }
    List<byte[]> right = seals(event).map(each -> each.getBytes(UTF_8)).toList();
    return Stream.of(seal.split("\\.", -1))
        .map(given -> given.getBytes(UTF_8))
        .anyMatch(given -> right.stream().anyMatch(each -> MessageDigest.isEqual(given, each)));
  }

  /**
   * Authenticates an event to a receiver behind a broker. A broker drops headers and may reformat
   * the JSON, so the seal covers the event's content rather than its bytes.
   */
  String seal(Event event) {
    return seals(event).collect(joining("."));
  }

  private Stream<String> seals(Event event) {
    Relation relation = event.relation();
    List<Object> meaning =
        List.of(
            event.id(),
            event.commit().micros(),
            JsonFormat.operation(event),
            relation.isMessage() ? List.of() : List.of(relation.schema(), relation.name()),
            relation.isTable() ? "" : event.identity().toString(),
            RelationJson.write(relation),
            bytes(event.oldRow()),
            bytes(event.after()));
    byte[] content = ExactJson.write(meaning).getBytes(UTF_8);
    // A request's signed text never starts with a dot, so a seal cannot pass for a signature.
    return keys.stream().map(key -> HexFormat.of().formatHex(mac(key, ".seal.", content)));
  }

  private static byte[] bytes(@Nullable Tuple row) {
    return row == null ? new byte[0] : row.bytes();
  }

  private static byte[] mac(SecretKeySpec key, String prefix, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(prefix.getBytes(UTF_8));
      return mac.doFinal(body);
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
