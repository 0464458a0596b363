package io.keyjournal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.core.Key;
import io.keyjournal.core.Server;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** An app on the binary protocol, whose keys may hold any byte. */
final class BinaryClient {
  private BinaryClient() {}

  /** Stores an empty value. */
  static void set(Server server, Key key) throws IOException {
    ByteBuffer request = ByteBuffer.allocate(32 + key.length());
    request.put((byte) 0x80).put((byte) 1).putShort((short) key.length()).put((byte) 8);
    request.putInt(8, 8 + key.length()).put(32, key.bytes());
    try (Socket socket = new Socket(server.host(), server.port())) {
      socket.getOutputStream().write(request.array());
      assertThat(ByteBuffer.wrap(socket.getInputStream().readNBytes(24)).getShort(6)).isZero();
    }
  }
}
