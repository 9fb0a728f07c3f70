package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Reads a private key as OpenSSL writes it: PEM or DER; PKCS #8, PKCS #1 or SEC 1; encrypted or
 * not. The JDK reads only PKCS #8, and not with the cipher that {@code openssl req} uses.
 */
final class PrivateKeyFile {
  /** A block cipher, under its name in a PEM header and its object identifier in hex. */
  private record Scheme(String name, String oid, String algorithm, int keyBytes) {}

  private static final List<Scheme> SCHEMES =
      List.of(
          new Scheme("AES-128-CBC", "608648016503040102", "AES", 16),
          new Scheme("AES-192-CBC", "608648016503040116", "AES", 24),
          new Scheme("AES-256-CBC", "60864801650304012a", "AES", 32),
          new Scheme("DES-EDE3-CBC", "2a864886f70d0307", "DESede", 24));
  private static final Map<String, String> HASHES =
      Map.of(
          "2a864886f70d0207", "SHA1",
          "2a864886f70d0209", "SHA256",
          "2a864886f70d020a", "SHA384",
          "2a864886f70d020b", "SHA512");
  private static final String PBES2 = "2a864886f70d01050d";
  private static final Pattern PEM =
      Pattern.compile(
          "-----BEGIN [A-Z ]*PRIVATE KEY-----\\s+"
              + "(?:Proc-Type:.*\\s+DEK-Info: *(?<cipher>[\\w-]+),(?<iv>\\p{XDigit}+))?(?<body>[^-]+)");

  private final String password;
  private boolean encrypted;

  private PrivateKeyFile(String password) {
    this.password = password;
  }

  /**
   * @param partner the certificate's key, which says what kind of key this is
   */
  static PrivateKey read(Path file, String password, PublicKey partner) {
    byte[] bytes = ConnectionFiles.bytes(file, "client key");
    PrivateKeyFile reader = new PrivateKeyFile(password);
    try {
      Der key = reader.decrypt(bytes);
      // PKCS #8 is an older form with the algorithm in front.
      if (key.item(1).tag != Der.SEQUENCE) {
        Der algorithm = Der.parse(partner.getEncoded()).item(0);
        Der version = new Der(Der.INTEGER, new byte[1]);
        key = Der.sequence(version, algorithm, new Der(Der.OCTET_STRING, key.encode()));
      }
      return KeyFactory.getInstance(partner.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(key.encode()));
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      boolean locked = reader.encrypted && !(e instanceof NoSuchAlgorithmException);
      throw new Fault(
          FailureCode.BAD_SETUP,
          "the client key " + file + (locked ? " cannot be decrypted." : " cannot be read."),
          locked
              ? "Give its password in sslpassword."
              : "Give the key of the client certificate, as `openssl pkey` writes it.");
    }
  }

  private Der decrypt(byte[] file) throws GeneralSecurityException, IOException {
    Matcher pem = PEM.matcher(new String(file, ISO_8859_1));
    boolean isPem = pem.find();
    byte[] bytes = isPem ? Base64.getMimeDecoder().decode(pem.group("body")) : file;
    if (isPem && pem.group("cipher") != null) {
      encrypted = true;
      return decryptPem(
          scheme(pem.group("cipher")), HexFormat.of().parseHex(pem.group("iv")), bytes);
    }
    Der key = Der.parse(bytes);
    encrypted = key.item(0).tag == Der.SEQUENCE;
    if (!encrypted) {
      return key;
    }
    return key.item(0).item(0).hex().equals(PBES2)
        ? decryptPbes2(key.item(0).item(1), key.item(1).content)
        : decryptPbes1(new EncryptedPrivateKeyInfo(bytes));
  }

  /** OpenSSL's traditional encryption, whose key is a chain of MD5 hashes. */
  private Der decryptPem(Scheme scheme, byte[] iv, byte[] data) throws GeneralSecurityException {
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteBuffer key = ByteBuffer.allocate(2 * md5.getDigestLength());
    while (key.hasRemaining()) {
      md5.update(key.array(), 0, key.position());
      md5.update(password.getBytes(UTF_8));
      md5.update(iv, 0, 8);
      key.put(md5.digest());
    }
    return decipher(scheme, key.array(), iv, data);
  }

  /** RFC 8018, appendix A.4. */
  private Der decryptPbes2(Der parameters, byte[] data) throws GeneralSecurityException {
    List<Der> derivation = parameters.item(0).item(1).items();
    Der last = derivation.get(derivation.size() - 1);
    String hash = last.tag == Der.SEQUENCE ? HASHES.get(last.item(0).hex()) : "SHA1";
    Scheme scheme = scheme(parameters.item(1).item(0).hex());
    int rounds = new BigInteger(derivation.get(1).content).intValueExact();
    var secret =
        new PBEKeySpec(
            password.toCharArray(), derivation.get(0).content, rounds, scheme.keyBytes * Byte.SIZE);
    byte[] key =
        SecretKeyFactory.getInstance("PBKDF2WithHmac" + hash).generateSecret(secret).getEncoded();
    return decipher(scheme, key, parameters.item(1).item(1).content, data);
  }

  /** The form that the JDBC driver's manual asks for. */
  private Der decryptPbes1(EncryptedPrivateKeyInfo info) throws GeneralSecurityException {
    var secret = new PBEKeySpec(password.toCharArray());
    return Der.parse(
        info.getKeySpec(SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(secret))
            .getEncoded());
  }

  private static Der decipher(Scheme scheme, byte[] key, byte[] iv, byte[] data)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance(scheme.algorithm + "/CBC/PKCS5Padding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(key, 0, scheme.keyBytes, scheme.algorithm),
        new IvParameterSpec(iv));
    return Der.parse(cipher.doFinal(data));
  }

  private static Scheme scheme(String nameOrOid) throws NoSuchAlgorithmException {
    return SCHEMES.stream()
        .filter(scheme -> scheme.name.equals(nameOrOid) || scheme.oid.equals(nameOrOid))
        .findFirst()
        .orElseThrow(NoSuchAlgorithmException::new);
  }
}
