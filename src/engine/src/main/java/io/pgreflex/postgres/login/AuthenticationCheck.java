package io.pgreflex.postgres.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.CombinedChannelDuplexHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.ssl.SslHandler;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import io.pgreflex.postgres.dsn.PasswordFile;
import java.util.List;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Enforces {@code require_auth}, {@code channel_binding} and {@code sslcertmode}. The Vert.x client
 * answers whatever a server asks for, so this handler sees each request first, and fails before a
 * password is sent in a way that the settings forbid.
 */
final class AuthenticationCheck
    extends CombinedChannelDuplexHandler<
        AuthenticationCheck.Requests, AuthenticationCheck.Answers> {
  // The codes of the protocol's Authentication messages.
  private static final int OK = 0;
  private static final int CLEARTEXT_PASSWORD = 3;
  private static final int MD5_PASSWORD = 5;
  private static final int SASL = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;
  private static final int HEADER = 1 + Integer.BYTES;
  private static final int MAX_MESSAGE = 1 << 20;
  private static final String SCRAM = "scram-sha-256";

  private final Endpoint endpoint;
  private final boolean hasPassword;
  private String method = "none";
  private boolean bound;
  private boolean serverProved;
  private boolean accepted;
  private boolean refused;

  AuthenticationCheck(Endpoint endpoint, boolean hasPassword) {
    this.endpoint = endpoint;
    this.hasPassword = hasPassword;
    init(new Requests(), new Answers());
  }

  static Fault unproved() {
    return new Fault(
        FailureCode.LOGIN_REFUSED,
        "the server did not prove that it knows the password.",
        "Check the host and the port.");
  }

  private void check(ByteBuf message, @Nullable SSLSession tls) {
    char type = (char) message.getByte(0);
    if (type == 'Z' && !accepted) {
      throw refusal("the server skipped the authentication.", "Check the host and the port.");
    } else if (type != 'R') {
      return;
    }
    switch (message.getInt(HEADER)) {
      case OK -> accept(tls);
      case CLEARTEXT_PASSWORD -> begin("password", false);
      case MD5_PASSWORD -> begin("md5", false);
      case SASL -> beginSasl(message.toString(ISO_8859_1), tls);
      case SASL_CONTINUE -> {}
      // The client checks the proof, and fails the login if it is wrong.
      case SASL_FINAL -> serverProved = true;
      default -> throw unsupported();
    }
  }

  private void beginSasl(String mechanisms, @Nullable SSLSession tls) {
    if (!mechanisms.contains("SCRAM-SHA-256")) {
      throw unsupported();
    }
    begin(SCRAM, tls != null && mechanisms.contains("SCRAM-SHA-256-PLUS"));
    if (tls != null && endpoint.is(LibpqKeyword.CHANNEL_BINDING, "disable")) {
      // The client binds to any valid session. This only keeps the session from being resumed.
      tls.invalidate();
    }
  }

  private void begin(String asked, boolean canBind) {
    method = asked;
    serverProved = false;
    requireAllowed(canBind);
    if (!hasPassword) {
      throw refusal("the server asks for a password.", PasswordFile.remedy(endpoint));
    }
  }

  private void accept(@Nullable SSLSession tls) {
    if (method.equals(SCRAM) && !serverProved) {
      throw unproved();
    }
    requireAllowed(bound && method.equals(SCRAM));
    if (endpoint.is(LibpqKeyword.SSLCERTMODE, "require")
        && (tls == null || tls.getLocalCertificates() == null)) {
      throw refusal(
          "the server took no client certificate, and sslcertmode is require.",
          "Give sslcert and sslkey, and set ssl_ca_file in the server.");
    }
    accepted = true;
  }

  private void requireAllowed(boolean binds) {
    String rule = endpoint.text(LibpqKeyword.REQUIRE_AUTH);
    boolean listed = List.of(rule.replace("!", "").split(",", -1)).contains(method);
    String remedy = "Change the method in the server's pg_hba.conf, or change the dsn.";
    if (!rule.isEmpty() && listed == rule.startsWith("!")) {
      throw refusal(
          "the server's authentication is %s, and require_auth is %s.".formatted(method, rule),
          remedy);
    }
    if (!binds && endpoint.is(LibpqKeyword.CHANNEL_BINDING, "require")) {
      throw refusal(
          "the server's authentication is %s without channel binding, and channel_binding is require."
              .formatted(method),
          "Channel binding needs scram-sha-256 over TLS. " + remedy);
    }
  }

  private static Fault unsupported() {
    return refusal(
        "the server asks for GSSAPI, SSPI or OAuth, which pgreflex does not support.",
        "Allow scram-sha-256 or cert for this role in the server's pg_hba.conf.");
  }

  private static Fault refusal(String problem, String remedy) {
    return new Fault(FailureCode.LOGIN_REFUSED, problem, remedy);
  }

  /** Passes on the server's messages one by one, and none after a refusal. */
  final class Requests extends LengthFieldBasedFrameDecoder {
    Requests() {
      super(MAX_MESSAGE, 1, Integer.BYTES, -Integer.BYTES, 0);
    }

    @Override
    protected @Nullable Object decode(ChannelHandlerContext context, ByteBuf in) throws Exception {
      ByteBuf message = refused ? null : (ByteBuf) super.decode(context, in);
      if (message != null) {
        SslHandler tls = context.pipeline().get(SslHandler.class);
        try {
          check(message, tls == null ? null : tls.engine().getSession());
        } catch (RuntimeException e) {
          refused = true;
          message.release();
          throw e;
        }
      }
      return message;
    }
  }

  /** Notes whether the client has really chosen the mechanism that binds. */
  final class Answers extends ChannelOutboundHandlerAdapter {
    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      if (method.equals(SCRAM) && message instanceof ByteBuf answer) {
        bound |= answer.toString(ISO_8859_1).startsWith("SCRAM-SHA-256-PLUS\0", HEADER);
      }
      var unused = context.write(message, promise);
    }
  }
}
