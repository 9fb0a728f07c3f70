package io.pgreflex.postgres.login;

import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.NetUtil;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.dsn.LibpqKeyword;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;
import jdk.net.UnixDomainPrincipal;

/** Makes TCP and Unix sockets. Vert.x's own client needs a native library for the latter. */
public final class SocketChannels {
  private SocketChannels() {}

  public static List<SocketAddress> resolve(Endpoint.Server server) {
    if (server.isSocket()) {
      return List.of(
          UnixDomainSocketAddress.of(Path.of(server.name(), ".s.PGSQL." + server.port())));
    }
    String address = server.address();
    if (!address.isEmpty() && NetUtil.createByteArrayFromIpAddressString(address) == null) {
      throw Fault.setup("hostaddr is not a numeric address.", "Use host.");
    }
    try {
      return Stream.of(InetAddress.getAllByName(address.isEmpty() ? server.name() : address))
          .<SocketAddress>map(each -> new InetSocketAddress(each, server.port()))
          .toList();
    } catch (UnknownHostException e) {
      throw new Fault(FailureCode.UNREACHABLE, "its name cannot be resolved.");
    }
  }

  /** A channel that is neither registered nor connected yet. */
  static Channel create(Endpoint endpoint) {
    Channel channel;
    try {
      channel =
          endpoint.current().isSocket()
              ? new NioDomainSocketChannel(SocketChannel.open(StandardProtocolFamily.UNIX))
              : withKeepalives(endpoint, new NioSocketChannel(SocketChannel.open()));
    } catch (IOException e) {
      throw Fault.outage("no socket can be opened: " + e.getMessage() + ".");
    }
    // The login has one time-out for all its steps.
    channel.config().setConnectTimeoutMillis(0);
    return channel;
  }

  /** Checks which system user is at the other end of a Unix socket. */
  static void requirePeer(Endpoint endpoint, Channel channel) {
    String wanted = endpoint.text(LibpqKeyword.REQUIREPEER);
    if (wanted.isEmpty() || !endpoint.current().isSocket()) {
      return;
    }
    UnixDomainPrincipal peer =
        channel.config().getOption(NioChannelOption.of(ExtendedSocketOptions.SO_PEERCRED));
    String found = peer == null ? "an unknown user" : peer.user().getName();
    if (!found.equals(wanted)) {
      throw new Fault(
          FailureCode.LOGIN_REFUSED,
          "the server runs as %s, and requirepeer is %s.".formatted(found, wanted),
          "Check the socket's folder, or correct requirepeer.");
    }
  }

  /** The system's defaults, which a 0 asks for, take two hours to notice a peer that is gone. */
  private static Channel withKeepalives(Endpoint endpoint, Channel channel) {
    if (endpoint.number(LibpqKeyword.KEEPALIVES, 1) != 0) {
      channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
      set(channel, TCP_KEEPIDLE, endpoint.number(LibpqKeyword.KEEPALIVES_IDLE, 10));
      set(channel, TCP_KEEPINTERVAL, endpoint.number(LibpqKeyword.KEEPALIVES_INTERVAL, 2));
      set(channel, TCP_KEEPCOUNT, endpoint.number(LibpqKeyword.KEEPALIVES_COUNT, 0));
    }
    return channel;
  }

  private static void set(Channel channel, SocketOption<Integer> option, int value) {
    if (value > 0) {
      channel.config().setOption(NioChannelOption.of(option), value);
    }
  }
}
