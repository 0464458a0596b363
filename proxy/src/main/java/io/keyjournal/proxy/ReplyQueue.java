package io.keyjournal.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One client's requests under way, whose replies it writes in their order.
 *
 * <p>A reply cannot be refused once it is asked for. So a client may have only as many keys under
 * way as its recent replies suggest will fit, and none more while it is not reading.
 */
final class ReplyQueue {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_KEYS = 256;
  private static final int MAX_UNREAD = 256 << 10;

  /** Until a client's first request ends, each reply may be of memcached's default limit, 1 MiB. */
  private static final int FIRST_KEYS = MAX_BYTES >> 20;

  /** What a request costs besides its bytes. */
  private static final int REQUEST_BYTES = 200;

  /** So that a large value and the END after it go out in one write. */
  private static final int ROOM_FOR_END = TextRequest.END.length();

  private final ProxyWorker worker;
  private final Channel channel;
  private final Runnable onWritten;
  private final Queue<ProxyRequest> requests = new ArrayDeque<>(4);

  private @Nullable ByteBuf out;
  private int keys;
  private long requestBytes;

  /** Of replies that wait for earlier ones. */
  private long earlyBytes;

  /** Of replies that the socket has not taken. */
  private long unreadBytes;

  /** The largest recent reply; at first a guess. */
  private int expectedSize = MAX_BYTES / 64;

  private boolean isNew = true;

  /** Whether an error has ended a multi-get of which more parts follow. */
  private boolean skipping;

  private boolean discarding;
  private boolean hungUp;

  ReplyQueue(ProxyWorker worker, Channel channel, Runnable onWritten) {
    this.worker = worker;
    this.channel = channel;
    this.onWritten = onWritten;
  }

  boolean isEmpty() {
    return requests.isEmpty();
  }

  boolean isBackedUp() {
    return unreadBytes > MAX_UNREAD;
  }

  boolean isDiscarding() {
    return discarding;
  }

  boolean hasHungUp() {
    return hungUp;
  }

  long heldBytes() {
    return requestBytes + earlyBytes + unreadBytes;
  }

  /** For how many more keys. */
  int room() {
    if (isBackedUp() || requestBytes + earlyBytes > MAX_BYTES) {
      return 0;
    }
    if (isNew) {
      return FIRST_KEYS - keys;
    }
    return (expectedSize <= MAX_BYTES / MAX_KEYS ? MAX_KEYS : 1 + MAX_BYTES / expectedSize) - keys;
  }

  void add(ProxyRequest request) {
    // Repairs are slow, so they must not take turns.
    isNew &= !request.isGuarded();
    requests.add(request);
    keys += request.keyCount;
    requestBytes += request.frame.length + REQUEST_BYTES;
  }

  /** Takes a copy, so that a slow client never pins the buffer of a server's connection. */
  void append(ProxyRequest request, ByteBuf piece, int length) {
    expectedSize = Math.max(length, expectedSize - (expectedSize >> 4));
    if (discarding) {
      return;
    }
    if (request.equals(requests.peek())) {
      write(piece, length);
      return;
    }
    if (request.early == null) {
      request.early = channel.alloc().ioBuffer(length);
    }
    request.early.writeBytes(piece, piece.readerIndex(), length);
    earlyBytes += length;
  }

  private void write(ByteBuf piece, int length) {
    if (skipping || discarding) {
      return;
    }
    if (out != null && length > out.writableBytes() && isLarge(out.readableBytes() + length)) {
      flush();
    }
    if (out == null) {
      out = worker.buffer(length + ROOM_FOR_END);
    }
    out.writeBytes(piece, piece.readerIndex(), length);
  }

  private static boolean isLarge(int bytes) {
    return bytes >= ProxyWorker.LARGE_WRITE;
  }

  void end(ProxyRequest request) {
    byte[] answer = request.answer;
    if (answer != null && answer.length > 0) {
      append(request, Unpooled.wrappedBuffer(answer), answer.length);
      request.answer = ProxyRequest.NOTHING;
    }
    request.done = true;
    isNew = false;
    for (ProxyRequest first = requests.peek(); first != null && first.done; ) {
      requests.remove();
      keys -= first.keyCount;
      requestBytes -= first.frame.length + REQUEST_BYTES;
      skipping = first.continued && (skipping || first.failed);
      if (first.hangsUp) {
        hangUp();
      }
      first = requests.peek();
      if (first != null) {
        writeEarlyPart(first);
      }
    }
    if (out != null && isLarge(out.readableBytes())) {
      flush();
    }
  }

  private void writeEarlyPart(ProxyRequest request) {
    ByteBuf early = request.early;
    if (early != null) {
      request.early = null;
      earlyBytes -= early.readableBytes();
      write(early, early.readableBytes());
      early.release();
    }
  }

  void flush() {
    ByteBuf batch = out;
    if (batch == null) {
      return;
    }
    out = null;
    int size = batch.capacity();
    ChannelFuture written = channel.writeAndFlush(batch);
    if (!written.isDone()) {
      unreadBytes += size;
      Sockets.whenDone(
          written,
          () -> {
            unreadBytes -= size;
            onWritten.run();
          });
    }
  }

  /** Closes the connection after what has been written so far. */
  void hangUp() {
    if (!hungUp) {
      hungUp = true;
      flush();
      discard();
      Sockets.whenDone(channel.writeAndFlush(Unpooled.EMPTY_BUFFER), () -> Sockets.close(channel));
    }
  }

  /** Drops the replies that it holds, and any that come. */
  void discard() {
    discarding = true;
    requests.forEach(this::writeEarlyPart);
    if (out != null) {
      out.release();
      out = null;
    }
  }
}
