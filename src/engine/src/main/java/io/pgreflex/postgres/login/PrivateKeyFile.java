package io.pgreflex.postgres.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.ConnectionFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/** Reads a private key in each form that libpq takes: PEM or DER, encrypted or not. */
final class PrivateKeyFile {
  private PrivateKeyFile() {}

  /** The certificate's public key says what kind of key this is. */
  static PrivateKey read(Path file, String password, PublicKey certified) {
    byte[] bytes = ConnectionFiles.bytes(file, "client key");
    boolean encrypted = false;
    try {
      Object key = parse(bytes, certified);
      encrypted = !(key instanceof PrivateKeyInfo);
      byte[] pkcs8 = decrypt(key, password.toCharArray()).getEncoded();
      return KeyFactory.getInstance(certified.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (Exception e) {
      throw Fault.setup(
          "the client key " + file + (encrypted ? " cannot be decrypted." : " cannot be read."),
          encrypted
              ? "Give its password in sslpassword."
              : "Give the key of the client certificate, as `openssl pkey` writes it.");
    }
  }

  /** The file may also hold certificates and curve parameters, or be DER. */
  private static Object parse(byte[] bytes, PublicKey certified) throws IOException {
    PEMParser pem = new PEMParser(new StringReader(new String(bytes, ISO_8859_1)));
    for (Object block = pem.readObject(); block != null; block = pem.readObject()) {
      if (block instanceof PEMKeyPair pair) {
        return pair.getPrivateKeyInfo();
      }
      if (block instanceof PrivateKeyInfo
          || block instanceof PEMEncryptedKeyPair
          || block instanceof PKCS8EncryptedPrivateKeyInfo) {
        return block;
      }
    }
    ASN1Sequence der = ASN1Sequence.getInstance(bytes);
    if (der.getObjectAt(0) instanceof ASN1Sequence) {
      return new PKCS8EncryptedPrivateKeyInfo(bytes);
    }
    // PKCS #8 names its algorithm; PKCS #1 and SEC 1 are the bare key.
    return der.getObjectAt(1) instanceof ASN1Sequence
        ? PrivateKeyInfo.getInstance(der)
        : new PrivateKeyInfo(
            SubjectPublicKeyInfo.getInstance(certified.getEncoded()).getAlgorithm(), der);
  }

  private static PrivateKeyInfo decrypt(Object key, char[] password)
      throws IOException, OperatorCreationException, PKCSException {
    if (key instanceof PEMEncryptedKeyPair pair) {
      return pair.decryptKeyPair(new BcPEMDecryptorProvider(password)).getPrivateKeyInfo();
    }
    if (key instanceof PKCS8EncryptedPrivateKeyInfo info) {
      var decryptor = new JceOpenSSLPKCS8DecryptorProviderBuilder().setProvider(Ciphers.PROVIDER);
      return info.decryptPrivateKeyInfo(decryptor.build(password));
    }
    return (PrivateKeyInfo) key;
  }

  /** Holds the provider, which is slow to load, until a key needs it. */
  private static final class Ciphers {
    static final Provider PROVIDER = new BouncyCastleProvider();
  }
}
