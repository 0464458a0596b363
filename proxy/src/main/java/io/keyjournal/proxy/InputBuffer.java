package io.keyjournal.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;

/** What has arrived on a connection and is not yet parsed. An idle connection holds no memory. */
final class InputBuffer {
  private ByteBuf bytes = Unpooled.EMPTY_BUFFER;

  ByteBuf bytes() {
    return bytes;
  }

  ByteBuf add(ByteBuf more) {
    bytes = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(more.alloc(), bytes, more);
    return bytes;
  }

  void compact() {
    if (bytes.isReadable()) {
      bytes.discardSomeReadBytes();
    } else {
      clear();
    }
  }

  void clear() {
    bytes.release();
    bytes = Unpooled.EMPTY_BUFFER;
  }
}
