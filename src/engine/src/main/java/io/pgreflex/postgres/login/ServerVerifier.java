package io.pgreflex.postgres.login;

import io.netty.util.NetUtil;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;

/**
 * Verifies a server's certificate by libpq's rules. The JDK's differ: it takes a wildcard anywhere
 * in a name, and refuses a host with an underscore.
 */
record ServerVerifier(X509TrustManager chains, Endpoint endpoint) implements X509TrustManager {
  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    chains.checkServerTrusted(chain, authType);
    String host = endpoint.host().replaceFirst("\\.$", "");
    if (endpoint.is(LibpqKeyword.SSLMODE, "verify-full") && !isFor(chain[0], host)) {
      throw new CertificateException("it is not for the host " + host);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("only servers are verified");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return chains.getAcceptedIssuers();
  }

  private static boolean isFor(X509Certificate certificate, String host)
      throws CertificateException {
    byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
    List<String> names = alternatives(certificate, GeneralName.dNSName);
    List<String> addresses = alternatives(certificate, GeneralName.iPAddress);
    // The common name counts only if there is no alternative name of the host's kind.
    boolean byCommonName = (address == null ? names : addresses).isEmpty();
    return names.stream().anyMatch(name -> matches(name, host))
        || addresses.stream()
            .map(NetUtil::createByteArrayFromIpAddressString)
            .anyMatch(listed -> address != null && Arrays.equals(listed, address))
        || (byCommonName && commonName(certificate).anyMatch(name -> matches(name, host)));
  }

  /** A wildcard stands for exactly the first label. */
  private static boolean matches(String name, String host) {
    String pattern = name.toLowerCase(Locale.ROOT);
    String wanted = host.toLowerCase(Locale.ROOT);
    return pattern.equals(wanted) || pattern.equals(wanted.replaceFirst("^[^.]+\\.(?=.)", "*."));
  }

  private static List<String> alternatives(X509Certificate certificate, int kind)
      throws CertificateException {
    return Stream.ofNullable(certificate.getSubjectAlternativeNames())
        .flatMap(all -> all.stream())
        .filter(name -> name.get(0).equals(kind))
        .map(name -> (String) name.get(1))
        .toList();
  }

  private static Stream<String> commonName(X509Certificate certificate) {
    X500Name subject = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
    return Stream.of(subject.getRDNs(BCStyle.CN))
        .limit(1)
        .map(part -> part.getFirst().getValue().toString());
  }
}
