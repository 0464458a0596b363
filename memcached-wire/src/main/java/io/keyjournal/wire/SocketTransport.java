package io.keyjournal.wire;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.CancelledException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import tlschannel.ClientTlsChannel;
import tlschannel.NeedsReadException;
import tlschannel.NeedsWriteException;

/** A TCP, Unix or TLS socket that never blocks, except to wait for a limited time. */
final class SocketTransport implements Transport {
  private final SocketChannel socket;
  private final Selector selector;
  private ByteChannel channel;

  /** Whether the last write left something unsent: its own bytes, or TLS's encrypted ones. */
  private boolean backedUp;

  private SocketTransport(SocketChannel socket, Selector selector) {
    this.socket = socket;
    this.selector = selector;
    channel = socket;
  }

  static SocketTransport connect(Server server, ConnectionSettings settings) throws IOException {
    SocketAddress address = server.resolve();
    if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
      throw new UnknownHostException(server.host());
    }
    SocketChannel socket =
        server.isUnixSocket()
            ? SocketChannel.open(StandardProtocolFamily.UNIX)
            : SocketChannel.open();
    Closeable opened = socket;
    try {
      SocketTransport transport = new SocketTransport(socket, Selector.open());
      opened = transport;
      transport.reach(address, settings.connectTimeout());
      if (settings.tls().isPresent()) {
        transport.encrypt(server, settings.tls().get());
      }
      return transport;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private void reach(SocketAddress address, Duration limit) throws IOException {
    socket.configureBlocking(false);
    if (address instanceof InetSocketAddress) {
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    }
    if (!socket.connect(address)) {
      select(SelectionKey.OP_CONNECT, limit.toMillis());
      if (!socket.finishConnect()) {
        throw new SocketTimeoutException("no connection within " + limit.toMillis() + " ms");
      }
    }
  }

  private void encrypt(Server server, Tls tls) {
    channel = ClientTlsChannel.newBuilder(socket, tls.engine(server.host(), server.port())).build();
  }

  @Override
  public void read(ByteBuffer into) throws IOException {
    try {
      if (channel.read(into) < 0) {
        throw new EOFException("it closed the connection");
      }
    } catch (NeedsReadException e) {
      // Nothing has come yet.
    } catch (NeedsWriteException e) {
      backedUp = true;
    }
  }

  @Override
  public void write(ByteBuffer from) throws IOException {
    if (!from.hasRemaining() && !backedUp) {
      return;
    }
    try {
      channel.write(from);
      backedUp = from.hasRemaining();
    } catch (NeedsReadException handshaking) {
      backedUp = false;
    } catch (NeedsWriteException e) {
      backedUp = true;
    }
  }

  @Override
  public void await(long millis) throws IOException {
    select(SelectionKey.OP_READ | (backedUp ? SelectionKey.OP_WRITE : 0), millis);
  }

  private void select(int events, long millis) throws IOException {
    socket.register(selector, events);
    selector.select(key -> {}, Math.max(1, millis));
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelledException();
    }
  }

  @Override
  public void close() throws IOException {
    try (selector;
        socket) {
      channel.close();
    }
  }
}
