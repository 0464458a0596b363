package io.keyjournal.wire;

import io.keyjournal.core.Key;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** The two things that only the binary protocol can do, each on a connection of its own. */
final class BinaryProtocol {
  private static final int HEADER = 24;
  private static final int MAX_BODY = 1024;
  private static final byte REQUEST = (byte) 0x80;
  private static final byte RESPONSE = (byte) 0x81;
  private static final byte DELETE = 0x04;
  private static final byte VERSION = 0x0b;

  private BinaryProtocol() {}

  /** Returns if the server speaks this protocol. */
  static void version(Wire wire) throws IOException {
    ask(wire, VERSION, new byte[0], 0);
  }

  /** Deletes a key that no text command can spell. A CAS of 0 matches any. */
  static Outcome delete(Wire wire, Key key, long cas) throws IOException {
    return switch (ask(wire, DELETE, key.bytes(), cas)) {
      case 0 -> Outcome.DONE;
      case 1 -> Outcome.ABSENT;
      case 2 -> Outcome.PRESENT;
      default -> Outcome.UNADDRESSABLE;
    };
  }

  private static int ask(Wire wire, byte opcode, byte[] key, long cas) throws IOException {
    ByteBuffer request = ByteBuffer.allocate(HEADER);
    request.put(REQUEST).put(opcode).putShort((short) key.length);
    wire.out().put(request.putInt(8, key.length).putLong(16, cas).array()).put(key);
    ByteBuffer reply = wire.readBytes(HEADER);
    int status = reply.getShort(6);
    int body = reply.getInt(8);
    if (reply.get(0) != RESPONSE || body < 0 || body > MAX_BODY) {
      throw new ProtocolException("it does not speak the binary protocol");
    }
    wire.readBytes(body);
    return status;
  }
}
