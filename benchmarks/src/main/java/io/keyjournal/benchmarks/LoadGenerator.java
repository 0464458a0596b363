package io.keyjournal.benchmarks;

import io.keyjournal.benchmarks.ProxyLoad.Batch;
import io.keyjournal.core.Server;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;

/**
 * Sends ready-made requests on many connections from one thread, and only counts the bytes of the
 * replies. So it costs little more than its system calls: a write and a read for each batch.
 */
final class LoadGenerator implements AutoCloseable {
  private static final long PATIENCE_MILLIS = 30_000;

  /** Totals of the requests that have been answered. */
  long requests;

  long sets;
  long hits;

  private final Selector selector = Selector.open();
  private final ByteBuffer replies = ByteBuffer.allocateDirect(256 << 10);
  private final List<Batch> batches;
  private final int depth;
  private int next;
  private int busy;
  private long deadline;

  /** Spreads the connections evenly over the addresses. */
  LoadGenerator(ProxyLoad load, List<Batch> batches, List<Server> addresses) throws IOException {
    this.batches = batches;
    depth = load.depth();
    for (int i = 0; i < load.connections(); i++) {
      SocketChannel channel = SocketChannel.open(addresses.get(i % addresses.size()).resolve());
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      SelectionKey key = channel.register(selector, SelectionKey.OP_READ);
      key.attach(new Connection(channel, key));
    }
  }

  /** Sends for so long, and returns once the last reply is in. */
  void run(Duration time) throws IOException {
    deadline = System.nanoTime() + time.toNanos();
    busy = selector.keys().size();
    for (SelectionKey key : selector.keys()) {
      ((Connection) key.attachment()).sendNext();
    }
    while (busy > 0) {
      if (selector.select(key -> ((Connection) key.attachment()).proceed(), PATIENCE_MILLIS) == 0) {
        throw new IllegalStateException("a reply is shorter than it should be, or missing");
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
  }

  private final class Connection {
    private final SocketChannel channel;
    private final SelectionKey key;
    private ByteBuffer unsent = ByteBuffer.allocate(0);
    private int awaited;

    Connection(SocketChannel channel, SelectionKey key) {
      this.channel = channel;
      this.key = key;
    }

    void sendNext() throws IOException {
      Batch batch = batches.get(next);
      next = (next + 1) % batches.size();
      requests += depth;
      sets += batch.sets();
      hits += batch.hits();
      awaited = batch.replyBytes();
      unsent = batch.requests().duplicate();
      write();
    }

    private void write() throws IOException {
      channel.write(unsent);
      key.interestOps(SelectionKey.OP_READ | (unsent.hasRemaining() ? SelectionKey.OP_WRITE : 0));
    }

    void proceed() {
      try {
        if (unsent.hasRemaining()) {
          write();
        }
        if (key.isReadable()) {
          read();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void read() throws IOException {
      int length = channel.read(replies.clear());
      if (length < 0) {
        throw new EOFException("the connection was closed");
      }
      awaited -= length;
      if (awaited <= 0) {
        Bench.require("bytes after the last reply", 0, -awaited);
        if (System.nanoTime() - deadline < 0) {
          sendNext();
        } else {
          busy--;
        }
      }
    }
  }
}
