package io.keyjournal.wire;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The binary protocol, for the keys that no text command can spell. Its socket opens when needed.
 */
final class BinaryProtocol {
  private static final int HEADER = 24;
  private static final int MAX_BODY = 1024;
  private static final byte REQUEST = (byte) 0x80;
  private static final byte RESPONSE = (byte) 0x81;
  private static final byte DELETE = 0x04;
  private static final byte VERSION = 0x0b;

  /** Less than the shortest idle timeout that a server can have. */
  private static final long KEPT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Server server;
  private final ConnectionSettings settings;
  private @Nullable BufferedSocket socket;
  private long usedAt;

  BinaryProtocol(Server server, ConnectionSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  Outcome delete(Key key, long cas) throws IOException {
    if (socket == null || System.nanoTime() - usedAt > KEPT_NANOS) {
      close();
      socket =
          new BufferedSocket(server, SocketTransport.connect(server, settings), settings.timeout());
    }
    usedAt = System.nanoTime();
    return delete(socket, key, cas);
  }

  void close() {
    if (socket != null) {
      socket.close();
    }
  }

  /** Returns if the server speaks this protocol. */
  static void version(BufferedSocket socket) throws IOException {
    ask(socket, VERSION, new byte[0], 0);
  }

  /** Deletes a key that no text command can spell. A CAS of 0 matches any. */
  static Outcome delete(BufferedSocket socket, Key key, long cas) throws IOException {
    return switch (ask(socket, DELETE, key.bytes(), cas)) {
      case 0 -> Outcome.DONE;
      case 1 -> Outcome.ABSENT;
      case 2 -> Outcome.PRESENT;
      default -> Outcome.UNADDRESSABLE;
    };
  }

  private static int ask(BufferedSocket socket, byte opcode, byte[] key, long cas)
      throws IOException {
    ByteBuffer request = ByteBuffer.allocate(HEADER);
    request.put(REQUEST).put(opcode).putShort((short) key.length);
    socket.out().put(request.putInt(8, key.length).putLong(16, cas).array()).put(key);
    ByteBuffer reply = socket.readBytes(HEADER);
    int status = reply.getShort(6);
    int body = reply.getInt(8);
    if (reply.get(0) != RESPONSE || body < 0 || body > MAX_BODY) {
      throw new ProtocolException("it does not speak the binary protocol");
    }
    socket.readBytes(body);
    return status;
  }
}
