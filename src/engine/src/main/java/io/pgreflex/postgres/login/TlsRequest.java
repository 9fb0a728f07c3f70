package io.pgreflex.postgres.login;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.nio.channels.ClosedChannelException;

/** Asks a server whether it speaks TLS, with the protocol's SSLRequest. */
final class TlsRequest extends SimpleChannelInboundHandler<ByteBuf> {
  private static final int CODE = 80_877_103;

  private final Promise<Boolean> answer;

  private TlsRequest(Promise<Boolean> answer) {
    this.answer = answer;
  }

  static Future<Boolean> send(Channel channel) {
    Promise<Boolean> answer = channel.eventLoop().newPromise();
    channel.pipeline().addLast(new TlsRequest(answer));
    channel.closeFuture().addListener(closed -> answer.tryFailure(new ClosedChannelException()));
    var unused = channel.writeAndFlush(Unpooled.copyInt(2 * Integer.BYTES, CODE));
    return answer;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    context.pipeline().remove(this);
    byte first = bytes.readByte();
    // Whatever follows the one byte came before the encryption, and is not to be trusted.
    if (bytes.isReadable() || (first != 'S' && first != 'N')) {
      answer.tryFailure(
          new Fault(FailureCode.UNREACHABLE, "it does not answer as a working PostgreSQL does."));
    } else {
      answer.trySuccess(first == 'S');
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    answer.tryFailure(cause);
  }
}
