package io.keyjournal.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;

/** A reply that the proxy looks at before, or instead of, any client. */
final class CapturedReply implements ProxyRequest.Receiver {
  /** Completes on the worker's thread. It fails with a {@link ServerLink.LostException}. */
  final CompletableFuture<byte[]> whole = new CompletableFuture<>();

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  static CompletableFuture<byte[]> of(ProxyRequest request, ServerLink link) {
    CapturedReply reply = new CapturedReply();
    link.send(request, reply);
    return reply.whole;
  }

  @Override
  public void onPiece(ProxyRequest request, ByteBuf in, int length) {
    bytes.writeBytes(ByteBufUtil.getBytes(in, in.readerIndex(), length));
  }

  @Override
  public void onEnd(ProxyRequest request, ServerLink link) {
    if (request.wasAnswered()) {
      whole.complete(bytes.toByteArray());
    } else {
      whole.completeExceptionally(new ServerLink.LostException(link));
    }
  }
}
