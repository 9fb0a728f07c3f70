package io.pgreflex.postgres.login;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.postgres.protocol.ProtocolConnection;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.core.net.impl.NetSocketImpl;
import io.vertx.core.net.impl.VertxHandler;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.impl.PgSocketConnection;
import io.vertx.sqlclient.impl.command.InitCommand;
import java.nio.channels.ClosedChannelException;
import java.util.Map;

/**
 * Lends a channel to the Vert.x client for the login, and then takes it back. The client speaks
 * neither replication nor text parameters, and it coerces values silently.
 *
 * <p>This is the only file that uses Vert.x's {@code impl} classes.
 */
public final class VertxLogin {
  // The loop only moves bytes, so one serves every connection.
  private static final ContextInternal CONTEXT =
      ((VertxInternal) EventLoops.of(1)).createEventLoopContext();

  private VertxLogin() {}

  /** Puts a handler between the decoder of an HTTP connection and Vert.x. */
  public static void intercept(HttpConnection connection, ChannelHandler handler) {
    ChannelHandlerContext vertx = ((ConnectionBase) connection).channelHandlerContext();
    vertx.pipeline().addBefore(vertx.name(), "pgreflex", handler);
  }

  static EventLoop eventLoop() {
    return CONTEXT.nettyEventLoop();
  }

  /** An {@link AuthenticationCheck} stands between server and client until the login is done. */
  static Future<ProtocolConnection> logIn(
      Channel channel, Endpoint endpoint, String password, Map<String, String> startup) {
    var check = new AuthenticationCheck(endpoint, !password.isEmpty());
    Promise<ProtocolConnection> result = eventLoop().newPromise();
    CONTEXT.runOnContext(
        start -> {
          if (!channel.isActive()) {
            result.tryFailure(new ClosedChannelException());
            return;
          }
          channel.pipeline().addLast(check);
          PgSocketConnection client = lend(channel);
          Runnable takeBack =
              () -> {
                if (!channel.isActive()) {
                  result.tryFailure(new ClosedChannelException());
                  return;
                }
                channel.pipeline().remove(check).remove("codec");
                channel.pipeline().remove("handler");
                result.trySuccess(new ProtocolConnection(endpoint, channel, client.getProcessId()));
              };
          var login =
              new InitCommand(client, endpoint.user(), password, endpoint.database(), startup);
          client
              .schedule(CONTEXT, login)
              .onFailure(result::tryFailure)
              // A turn later, when the client's codec has finished with the login.
              .onSuccess(done -> eventLoop().execute(takeBack));
        });
    return result;
  }

  private static PgSocketConnection lend(Channel channel) {
    VertxHandler<NetSocketImpl> handler =
        VertxHandler.create(context -> new NetSocketImpl(CONTEXT, context, null, null, false));
    channel.pipeline().addLast("handler", handler);
    NetSocketImpl socket = handler.getConnection();
    var options = new PgConnectOptions();
    var client =
        new PgSocketConnection(socket, null, options, false, 0, sql -> false, 1, false, CONTEXT);
    client.init();
    return client;
  }
}
