package io.pgreflex.postgres.login;

import static java.util.Objects.requireNonNullElse;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Encrypts a connection, as libpq's {@code ssl} keywords say. */
final class Tls {
  private Tls() {}

  /** Starts the handshake. */
  static Future<Channel> start(Endpoint endpoint, Channel channel) {
    SslHandler handler = new SslHandler(engine(endpoint));
    handler.setHandshakeTimeoutMillis(0);
    channel.pipeline().addLast(handler, new HandshakeErrors());
    return handler.handshakeFuture();
  }

  static Fault explain(SSLException failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    String reason = requireNonNullElse(root.getMessage(), "no reason").replaceFirst("\\.?$", ".");
    if (ExceptionUtils.indexOfType(failure, CertificateException.class) >= 0) {
      return new Fault(
          FailureCode.TLS_FAILED,
          "the server's certificate is not accepted: " + reason,
          "Name the server's certificate authority in sslRootCert or PGSSLROOTCERT, and use a host"
              + " name that its certificate has.");
    }
    // A connection that breaks during the handshake is an outage like any other.
    boolean broken = root instanceof IOException && !(root instanceof SSLException);
    return new Fault(
        broken ? FailureCode.UNREACHABLE : FailureCode.TLS_FAILED,
        "the TLS handshake failed: " + reason);
  }

  /** The handshake's future reports its failure, so Netty need not log that nobody took it. */
  private static final class HandshakeErrors extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (context.pipeline().last() != this) {
        context.fireExceptionCaught(cause);
      }
    }
  }

  private static SSLEngine engine(Endpoint endpoint) {
    SSLEngine engine =
        context(endpoint).createSSLEngine(endpoint.host(), endpoint.current().port());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setServerNames(serverNames(endpoint));
    parameters.setApplicationProtocols(new String[] {"postgresql"});

    if (endpoint.is(LibpqKeyword.SSL_MIN_PROTOCOL_VERSION, "TLSv1.3")) {
      parameters.setProtocols(new String[] {"TLSv1.3"});
    } else if (endpoint.is(LibpqKeyword.SSL_MAX_PROTOCOL_VERSION, "TLSv1.2")) {
      parameters.setProtocols(new String[] {"TLSv1.2"});
    }
    engine.setSSLParameters(parameters);
    return engine;
  }

  /** Neon and other proxies choose the server by this name. */
  private static List<SNIServerName> serverNames(Endpoint endpoint) {
    String host = endpoint.host().replaceFirst("\\.$", "");
    boolean isName =
        host.matches("[a-zA-Z0-9]+([.-]+[a-zA-Z0-9]+)*") && !NetUtil.isValidIpV4Address(host);
    return isName && !endpoint.is(LibpqKeyword.SSLSNI, "0")
        ? List.of(new SNIHostName(host))
        : List.of();
  }

  private static SSLContext context(Endpoint endpoint) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          Certificates.ofClient(endpoint),
          endpoint.verifiesServer()
              ? new TrustManager[] {new ServerVerifier(Certificates.trusted(endpoint), endpoint)}
              : InsecureTrustManagerFactory.INSTANCE.getTrustManagers(),
          null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw Fault.setup(
          "its certificates cannot be used: " + e.getMessage() + ".",
          "Check sslrootcert, sslcert and sslkey.");
    }
  }
}
