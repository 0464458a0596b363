package io.keyjournal.proxy;

import io.keyjournal.core.Server;
import io.keyjournal.core.operation.Causes;
import io.keyjournal.core.operation.KeyJournalException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.wire.ConnectionSettings;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ResourceLeakDetector;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Opens Netty's channels, over TCP or a Unix socket. */
final class Sockets {
  /** PHP opens a connection for each request, so they come in bursts. */
  private static final int BACKLOG = 4096;

  /** Netty's default takes fresh memory from the system for most buffers of a large value. */
  static final ByteBufAllocator BUFFERS = PooledByteBufAllocator.DEFAULT;

  /** One read takes the replies to many clients. */
  private static final int SERVER_READ = 256 << 10;

  static {
    // It samples buffers with a stack trace each, which costs several percent.
    if (System.getProperty("io.netty.leakDetection.level") == null) {
      ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }
  }

  private Sockets() {}

  /** A channel that does not read yet. Names and certificates are read off the worker's thread. */
  static CompletableFuture<Channel> connect(ProxyWorker worker, Server server) {
    return CompletableFuture.supplyAsync(server::resolve, worker.site.blocking)
        .thenCompose(address -> connect(worker, server, address));
  }

  private static CompletableFuture<Channel> connect(
      ProxyWorker worker, Server server, SocketAddress address) {
    if (address instanceof InetSocketAddress host && host.isUnresolved()) {
      throw new UnavailableException("its host is unknown");
    }
    return CompletableFuture.supplyAsync(() -> firstHandler(worker, server), worker.site.blocking)
        .thenCompose(
            handler -> {
              CompletableFuture<Channel> connected = new CompletableFuture<>();
              ChannelFuture attempt =
                  new Bootstrap()
                      .group(worker.loop)
                      .channel(
                          server.isUnixSocket()
                              ? NioDomainSocketChannel.class
                              : NioSocketChannel.class)
                      .option(ChannelOption.AUTO_READ, false)
                      .option(ChannelOption.ALLOCATOR, BUFFERS)
                      .option(
                          ChannelOption.RECVBUF_ALLOCATOR,
                          new AdaptiveRecvByteBufAllocator(2048, 2048, SERVER_READ))
                      .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, worker.connectTimeoutMillis())
                      .handler(handler)
                      .connect(address);
              whenDone(
                  attempt,
                  () -> {
                    if (attempt.isSuccess()) {
                      connected.complete(attempt.channel());
                    } else {
                      connected.completeExceptionally(attempt.cause());
                    }
                  });
              return connected;
            });
  }

  private static ChannelHandler firstHandler(ProxyWorker worker, Server server) {
    ConnectionSettings settings = worker.site.memcached;
    return settings.tls().isPresent()
        ? new SslHandler(settings.tls().get().engine(server.host(), server.port()))
        : new ChannelInboundHandlerAdapter();
  }

  /** Binds the address. Nothing is accepted until the channel is told to read. */
  static Channel listen(
      EventLoopGroup loops,
      Server address,
      Set<PosixFilePermission> socketMode,
      Consumer<Channel> onClient) {
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(loops)
            .option(ChannelOption.SO_BACKLOG, BACKLOG)
            .option(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.ALLOCATOR, BUFFERS)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    onClient.accept(client);
                  }
                });
    try {
      if (address.isUnixSocket()) {
        return listenPrivately(
            bootstrap.channel(NioServerDomainSocketChannel.class), address, socketMode);
      }
      return bind(
          bootstrap
              .channel(NioServerSocketChannel.class)
              .childOption(ChannelOption.SO_KEEPALIVE, true)
              .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true),
          address);
    } catch (IOException e) {
      throw new KeyJournalException(
          "the proxy cannot listen on " + address + ": " + Causes.describe(e), e);
    }
  }

  private static Channel bind(ServerBootstrap bootstrap, Server address) throws IOException {
    ChannelFuture bound = bootstrap.bind(address.resolve()).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(Causes.describe(bound.cause()), bound.cause());
    }
    return bound.channel();
  }

  /** Binds under another name first, so that nobody connects before the mode is set. */
  private static Channel listenPrivately(
      ServerBootstrap bootstrap, Server address, Set<PosixFilePermission> mode) throws IOException {
    Path path = Path.of(address.host());
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && !isDeadSocket(address)) {
      throw new IOException("it is in use");
    }
    Path directory = Files.createTempDirectory(path.resolveSibling(""), ".");
    Path hidden = directory.resolve("s");
    try {
      Channel channel = bind(bootstrap, new Server(hidden.toString(), 0));
      Files.setPosixFilePermissions(hidden, mode);
      Files.move(hidden, path, StandardCopyOption.ATOMIC_MOVE);
      whenDone(channel.closeFuture(), () -> path.toFile().delete());
      return channel;
    } finally {
      Files.deleteIfExists(hidden);
      Files.delete(directory);
    }
  }

  /** What a killed proxy leaves behind. */
  private static boolean isDeadSocket(Server address) throws IOException {
    if (!Files.readAttributes(Path.of(address.host()), BasicFileAttributes.class).isOther()) {
      return false;
    }
    try {
      SocketChannel.open(address.resolve()).close();
      return false;
    } catch (ConnectException nobodyListens) {
      return true;
    }
  }

  /** A failure reaches the channel's handler. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void write(Channel channel, ByteBuf bytes) {
    channel.writeAndFlush(bytes, channel.voidPromise());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do about a failure.
  static void close(Channel channel) {
    channel.close();
  }

  static void whenDone(ChannelFuture future, Runnable action) {
    future.addListener(done -> action.run());
  }
}
