package io.pgreflex.reaction.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;

/**
 * Filters responses between Netty's decoder and Vert.x. Vert.x takes any 1xx except 100 and 103 for
 * the final response, and drops a response whose headers are too large or malformed.
 */
final class ResponseFilter extends ChannelInboundHandlerAdapter {
  // The status that the decoder reports when the first line is not HTTP.
  private static final int NO_STATUS = 999;

  private boolean interim;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpResponse response) {
      int status = response.status().code();
      Throwable failure = response.decoderResult().cause();
      interim = failure == null && status / 100 == 1 && status != 101;
      if (failure != null
          && status >= 200
          && status != NO_STATUS
          && !(failure instanceof PrematureChannelClosureException)) {
        passStatusAlone(context, response);
        return;
      }
    }
    if (interim) {
      interim = !(message instanceof LastHttpContent);
      ReferenceCountUtil.release(message);
    } else {
      context.fireChannelRead(message);
    }
  }

  /** The decoder reads nothing more after a failure, so the connection must not be used again. */
  private static void passStatusAlone(ChannelHandlerContext context, HttpResponse unreadable) {
    HttpResponse plain = new DefaultHttpResponse(unreadable.protocolVersion(), unreadable.status());
    plain.headers().set("retry-after", unreadable.headers().getAll("retry-after"));
    plain.headers().set("connection", "close");
    ReferenceCountUtil.release(unreadable);
    context.fireChannelRead(plain).fireChannelRead(LastHttpContent.EMPTY_LAST_CONTENT);
  }
}
