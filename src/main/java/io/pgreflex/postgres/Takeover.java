package io.pgreflex.postgres;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.impl.PgConnectionFactory;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Lets the Vert.x client connect, with TLS and SCRAM, and then takes its socket. The client speaks
 * neither replication nor text parameters, and it coerces values silently.
 *
 * <p>This is the only file that uses Vert.x's {@code impl} classes.
 */
final class Takeover {
  // The loop only moves bytes, so one serves every connection.
  private static final Vertx VERTX = Loops.of(1);
  private static final Context CONTEXT = VERTX.getOrCreateContext();
  private static final long LOGIN_TIMEOUT_SECONDS = 15;

  private Takeover() {}

  /** A logged-in channel that reads only when asked to, and gives what it reads to the handler. */
  static CompletableFuture<Channel> connect(PgConnectOptions options, ChannelHandler handler) {
    var factory =
        new PgConnectionFactory((VertxInternal) VERTX, () -> Future.succeededFuture(options));
    Runnable release = () -> factory.close(Promise.promise());
    Promise<Channel> taken = Promise.promise();
    CONTEXT.runOnContext(
        start ->
            factory
                .connect(CONTEXT, options)
                .timeout(LOGIN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .onFailure(taken::fail)
                // A turn later, when the client's codec has finished with the login.
                .onSuccess(
                    connection ->
                        CONTEXT.runOnContext(later -> taken.complete(take(connection, handler)))));
    return taken
        .future()
        .onSuccess(channel -> channel.closeFuture().addListener(closed -> release.run()))
        .onFailure(failure -> release.run())
        .toCompletionStage()
        .toCompletableFuture();
  }

  private static Channel take(SqlConnection connection, ChannelHandler handler) {
    var socket = (SocketConnectionBase) ((SqlConnectionInternal) connection).unwrap();
    Channel channel = socket.socket().channelHandlerContext().channel();
    channel.config().setAutoRead(false);
    channel.pipeline().replace("codec", "wire", handler);
    return channel;
  }
}
