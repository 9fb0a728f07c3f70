package io.pgreflex.reaction.valkey;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.reaction.HostAndPort;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the setting {@code url}. The client's own parser turns + into a space and refuses _. */
final class ValkeyUrl {
  private static final int DEFAULT_PORT = 6379;
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?i)(?:redis|valkey)(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<server>[^/@]+)(?<database>/\\d{0,9})?");

  private final boolean secure;
  private final HostAndPort server;
  private final String login;
  private final String database;

  ValkeyUrl(String text) {
    Matcher url = SHAPE.matcher(text.strip());
    HostAndPort named = url.matches() ? HostAndPort.parse(url.group("server"), DEFAULT_PORT) : null;
    if (named == null) {
      throw malformed();
    }
    server = named;
    secure = url.group("tls") != null;
    database = Objects.toString(url.group("database"), "");
    String password = url.group("password");
    login =
        password == null
            ? ""
            : recode(Objects.toString(url.group("user"), "")) + ":" + recode(password) + "@";
    if (secure && !(server.canUseTls() && clientReadsHost())) {
      throw new BadSetting(
          "No certificate can match the host name " + server.host() + ". Use another name for it.",
          "url");
    }
  }

  boolean isSecure() {
    return secure;
  }

  /** A URL that the client parses correctly. A host name that it would refuse is resolved here. */
  String forClient() throws UnknownHostException {
    String host = server.host();
    if (!clientReadsHost()) {
      String address = InetAddress.getByName(host).getHostAddress();
      host = address.contains(":") ? "[" + address + "]" : address;
    }
    return (secure ? "rediss://" : "redis://") + login + host + ":" + server.port() + database;
  }

  /** The host and the port, without the password. */
  @Override
  public String toString() {
    return server.toString();
  }

  private boolean clientReadsHost() {
    return server.host().startsWith("[") || URI.create("//" + server).getHost() != null;
  }

  private static String recode(String part) {
    try {
      return URLEncoder.encode(URLDecoder.decode(part.replace("+", "%2B"), UTF_8), UTF_8)
          .replace("+", "%20");
    } catch (IllegalArgumentException e) {
      // The exception's message would show the password.
      throw malformed();
    }
  }

  private static BadSetting malformed() {
    return new BadSetting(
        "url must be redis://[user:password@]host[:port][/database], or rediss:// for TLS. Percent-encode a password's special characters.",
        "url");
  }
}
