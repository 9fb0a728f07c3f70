package io.pgreflex.host.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.pgreflex.fault.Fault;
import io.pgreflex.store.DefinitionStore;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Converts definitions to stored items, and back. One with secrets is encrypted with AES-GCM. */
public final class DefinitionCipher {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  // In ASCII, which a database of any encoding accepts.
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private final @Nullable String secretKey;

  public DefinitionCipher(@Nullable String secretKey) {
    this.secretKey = secretKey;
  }

  public DefinitionStore.Item seal(Definition definition) {
    String shown = Uncheck.apply(JSON::writeValueAsString, SecretKeys.hide(definition.keys()));
    String whole = Uncheck.apply(JSON::writeValueAsString, definition.keys());
    String sealed = shown.equals(whole) ? null : encrypt(definition, whole);
    return new DefinitionStore.Item(definition.id(), definition.category().name(), shown, sealed);
  }

  /** The definition with its secrets hidden, which needs no key. */
  public static Definition shown(DefinitionStore.Item item) {
    // The release that stored it may have known fewer kinds of secret.
    Definition stored = unencrypted(item);
    return stored.with(SecretKeys.hide(stored.keys()));
  }

  private static Definition unencrypted(DefinitionStore.Item item) {
    return new Definition(
        DefinitionCategory.valueOf(item.category()), item.id(), read(item.shown()));
  }

  public Definition open(DefinitionStore.Item item) {
    Definition shown = unencrypted(item);
    if (item.sealed() == null) {
      return shown;
    }
    byte[] sealed = Base64.getDecoder().decode(item.sealed());
    try {
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, shown, Arrays.copyOf(sealed, NONCE_BYTES));
      byte[] whole = cipher.doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      return shown.with(read(new String(whole, UTF_8)));
    } catch (GeneralSecurityException e) {
      throw Fault.config(
          shown + ": Its secrets were encrypted with another secretKey.",
          "Restore that key, or give the secrets again.");
    }
  }

  private String encrypt(Definition definition, String whole) {
    byte[] nonce = new byte[NONCE_BYTES];
    new SecureRandom().nextBytes(nonce);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, definition, nonce).doFinal(whole.getBytes(UTF_8));
      var both = ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed);
      return Base64.getEncoder().encodeToString(both.array());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has AES-GCM", e);
    }
  }

  private Cipher cipher(int mode, Definition owner, byte[] nonce) throws GeneralSecurityException {
    if (secretKey == null) {
      throw Fault.config(
          owner + ": It has a secret, and the config has no secretKey to encrypt secrets with.",
          "Set secretKey to the output of `openssl rand -hex 32`, or write the secret as ${%sNAME} and set that variable."
              .formatted(FileOnlyKeys.PREFIX));
    }
    byte[] key = MessageDigest.getInstance("SHA-256").digest(secretKey.getBytes(UTF_8));
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
    cipher.updateAAD(owner.toString().getBytes(UTF_8));
    return cipher;
  }

  private static Map<String, Object> read(String json) {
    return Uncheck.get(() -> JSON.readValue(json, new TypeReference<Map<String, Object>>() {}));
  }
}
