package io.pgreflex.postgres.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.ConnectionFiles;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CRL;
import java.security.cert.CertStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Loads the certificates that a connection trusts, and the one that it presents. */
final class Certificates {
  private static final char[] NO_PASSWORD = {};

  private Certificates() {}

  /** The JVM's roots stand in for the system's, and for a root certificate that nobody names. */
  static X509TrustManager trusted(Endpoint endpoint) throws GeneralSecurityException, IOException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    Optional<Path> file = endpoint.rootCertificate();
    if (file.isEmpty() || endpoint.text(LibpqKeyword.SSLROOTCERT).equals("system")) {
      if (!(endpoint.text(LibpqKeyword.SSLCRL) + endpoint.text(LibpqKeyword.SSLCRLDIR)).isEmpty()) {
        throw new CertificateException("sslcrl and sslcrldir need a file in sslrootcert");
      }
      factory.init((KeyStore) null);
      return (X509TrustManager) factory.getTrustManagers()[0];
    }
    KeyStore roots = emptyStore();
    for (Certificate root : read(file.get(), "root certificate")) {
      // The JDK does not look at a root's dates, not even if it is the server's own certificate.
      if (isCurrent((X509Certificate) root)) {
        roots.setCertificateEntry("root" + roots.size(), root);
      }
    }
    if (roots.size() == 0) {
      throw new CertificateException(file.get() + " has expired, or is not yet valid");
    }
    var checks = new PKIXBuilderParameters(roots, null);
    List<CRL> revocations = revocations(endpoint);
    checks.setRevocationEnabled(!revocations.isEmpty());
    checks.addCertStore(
        CertStore.getInstance("Collection", new CollectionCertStoreParameters(revocations)));
    factory.init(new CertPathTrustManagerParameters(checks));
    return (X509TrustManager) factory.getTrustManagers()[0];
  }

  static KeyManager[] ofClient(Endpoint endpoint) throws GeneralSecurityException, IOException {
    Optional<Path> file = endpoint.file(LibpqKeyword.SSLCERT, ".postgresql/postgresql.crt");
    if (file.isEmpty() || endpoint.is(LibpqKeyword.SSLCERTMODE, "disable")) {
      return new KeyManager[0];
    }
    Certificate[] chain = read(file.get(), "client certificate");
    Path keyFile = endpoint.file(LibpqKeyword.SSLKEY, ".postgresql/postgresql.key").orElse(null);
    if (keyFile == null) {
      throw Fault.setup(
          "the client certificate " + file.get() + " has no key.",
          "Name its file in sslkey or PGSSLKEY.");
    }
    String password = endpoint.text(LibpqKeyword.SSLPASSWORD);
    PrivateKey key = PrivateKeyFile.read(keyFile, password, chain[0].getPublicKey());
    KeyStore store = emptyStore();
    store.setKeyEntry("client", key, NO_PASSWORD, chain);
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, NO_PASSWORD);
    return factory.getKeyManagers();
  }

  private static boolean isCurrent(X509Certificate certificate) {
    try {
      certificate.checkValidity();
      return true;
    } catch (CertificateException e) {
      return false;
    }
  }

  private static List<CRL> revocations(Endpoint endpoint)
      throws GeneralSecurityException, IOException {
    List<Path> files = new ArrayList<>();
    endpoint.file(LibpqKeyword.SSLCRL, ".postgresql/root.crl").ifPresent(files::add);
    Optional<Path> folder = endpoint.get(LibpqKeyword.SSLCRLDIR).map(Path::of);
    if (folder.isPresent()) {
      // The names that "openssl rehash" gives.
      try (Stream<Path> all = Files.list(folder.get())) {
        all.filter(file -> file.toString().matches(".*\\.r\\d+")).forEach(files::add);
      }
    }
    List<CRL> lists = new ArrayList<>();
    for (Path file : files) {
      lists.addAll(x509().generateCRLs(blocks(file, "revocation list", "X509 CRL")));
    }
    if (lists.isEmpty() && (folder.isPresent() || !files.isEmpty())) {
      throw new CertificateException("sslcrl and sslcrldir hold no revocation list");
    }
    return lists;
  }

  private static Certificate[] read(Path file, String what) {
    try {
      var found = x509().generateCertificates(blocks(file, what, "CERTIFICATE"));
      if (!found.isEmpty()) {
        return found.toArray(Certificate[]::new);
      }
    } catch (CertificateException e) {
      throw ConnectionFiles.unreadable(file, what);
    }
    throw ConnectionFiles.unreadable(file, what);
  }

  /** The PEM blocks with this label, since a file may also hold a key. A DER file is kept whole. */
  private static InputStream blocks(Path file, String what, String label) {
    String all = new String(ConnectionFiles.bytes(file, what), ISO_8859_1);
    Pattern block = Pattern.compile("(?s)-----BEGIN %s-----.*?-----END %1$s-----".formatted(label));
    String blocks = block.matcher(all).results().map(MatchResult::group).collect(joining("\n"));
    return new ByteArrayInputStream((blocks.isEmpty() ? all : blocks).getBytes(ISO_8859_1));
  }

  private static CertificateFactory x509() throws CertificateException {
    return CertificateFactory.getInstance("X.509");
  }

  /** JKS, because PKCS #12 would spend milliseconds on encrypting a key that stays in memory. */
  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
